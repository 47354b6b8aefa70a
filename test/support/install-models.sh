#!/bin/sh
# Installs what the tests of local models need, once for each machine: @huggingface/transformers, which is too large to
# be a devDependency, and two real classifiers, converted to ONNX as docs/local-models.md shows.
set -eu
folder="${XDG_CACHE_HOME:-$HOME/.cache}/proofmark/test-models"
mkdir -p "$folder"
cd "$folder"

version=4.3.2
if [ ! -e "transformers-$version" ]; then
  # The install script of onnxruntime-node only fetches libraries for GPUs.
  npm install --prefix . --ignore-scripts --no-audit --no-fund "@huggingface/transformers@$version"
  touch "transformers-$version"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
convert() {
  [ -d "$1" ] && return
  if [ ! -d "$work/venv" ]; then
    python3 -m venv "$work/venv"
    "$work/venv/bin/pip" install --quiet --no-compile "optimum-onnx[onnxruntime]==0.1.0" "torch==2.16.0"
  fi
  "$work/venv/bin/optimum-cli" export onnx --model "$2" --task "$3" "$1.partial"
  mv "$1.partial" "$1"
}
convert names dslim/bert-base-NER token-classification
convert sentiment distilbert/distilbert-base-uncased-finetuned-sst-2-english text-classification
