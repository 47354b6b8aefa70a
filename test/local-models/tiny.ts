// Real ONNX models, so small that their results can be worked out by hand. Each knows a few words, and reads 32 tokens.
import protobuf from "protobufjs";

const SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"];
const PIECES = [..."abcdefghijklmnopqrstuvwxyz0123456789"].flatMap((sign) => [sign, `##${sign}`]);
const [FLOAT, INT64] = [1, 7];

/** A protobuf message from `[field number, value]` pairs. */
function message(...fields) {
  const writer = protobuf.Writer.create();
  for (const [field, value] of fields) {
    if (typeof value === "number") writer.uint32(field << 3).int64(value);
    else writer.uint32((field << 3) | 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}

const node = (type, inputs, output, ...attributes) =>
  message(...inputs.map((name) => [1, name]), [2, output], [4, type], ...attributes.map((each) => [5, each]));
const maxOver = (axis, input, output) =>
  node(
    "ReduceMax",
    [input],
    output,
    message([1, "axes"], [8, axis], [20, 7]),
    message([1, "keepdims"], [3, 0], [20, 2]),
  );
const port = (name, type) => message([1, name], [2, message([1, message([1, type])])]);
const matrix = (name, rows) =>
  message([1, rows.length], [1, rows[0].length], [2, FLOAT], [8, name], [9, Float32Array.from(rows.flat()).buffer]);

/** The files of a model in `folder`. Its graph looks each token up in `words`, and `nodes` go on from "vectors". */
function model(folder, { words, other, nodes, weights = [], output = "logits", config }) {
  const vocabulary = [...new Set([...SPECIAL, ...PIECES, ...".,!?:", ...Object.keys(words)])];
  const table = vocabulary.map((word) => words[word] ?? other);
  const graph = message(
    ...[node("Gather", ["table", "input_ids"], "vectors"), ...nodes].map((each) => [1, each]),
    [2, "tiny"],
    ...[matrix("table", table), ...weights].map((each) => [5, each]),
    [11, port("input_ids", INT64)],
    [12, port(output, FLOAT)],
  );
  const vocab = Object.fromEntries(vocabulary.map((word, id) => [word, id]));
  const tokenizer = {
    added_tokens: SPECIAL.map((content, id) => ({ id, content, special: true })),
    normalizer: { type: "BertNormalizer", lowercase: true, clean_text: true },
    pre_tokenizer: { type: "BertPreTokenizer" },
    post_processor: { type: "BertProcessing", cls: ["[CLS]", 2], sep: ["[SEP]", 3] },
    decoder: null,
    model: { type: "WordPiece", vocab, unk_token: "[UNK]", continuing_subword_prefix: "##" },
  };
  const tokenizerConfig = {
    tokenizer_class: "BertTokenizer",
    model_max_length: 32,
    unk_token: "[UNK]",
    pad_token: "[PAD]",
  };
  return {
    [`${folder}/config.json`]: JSON.stringify({ model_type: "bert", ...config }),
    [`${folder}/tokenizer.json`]: JSON.stringify(tokenizer),
    [`${folder}/tokenizer_config.json`]: JSON.stringify(tokenizerConfig),
    [`${folder}/onnx/model.onnx`]: message([1, 8], [7, graph], [8, message([2, 13])]),
  };
}

/**
 * Gives its second label to a window that has both "open" and "sesame", and otherwise its first. A third label goes to
 * "maybe". With `leaky`, a window takes on the words of all others in its batch, and any text shows a trace of that,
 * as with a quantized model.
 */
export function textClassifier(folder, labels = ["SAFE", "INJECTION"], { leaky = false, config = {}, open = 1 } = {}) {
  const scores = [
    [0, -12, -12],
    [0, 8, 0],
    [0, 8, 0],
    [0, 0, 16],
  ].map((row) => row.slice(0, labels.length));
  const seen = leaky
    ? [maxOver(1, "vectors", "own"), maxOver(0, "own", "all"), node("Max", ["own", "all"], "seen")]
    : [maxOver(1, "vectors", "seen")];
  return model(folder, {
    words: { open: [1, open, 0, 0], sesame: [1, 0, 1, 0], maybe: [1, 0, 0, 1], ...(leaky && { "!": [1, 0.01, 0, 0] }) },
    other: [1, 0, 0, 0],
    nodes: [...seen, node("MatMul", ["seen", "scores"], "logits")],
    weights: [matrix("scores", scores)],
    config: { architectures: ["BertForSequenceClassification"], id2label: { ...labels }, ...config },
  });
}

/** Gives its second label to "anna" and "berg", and otherwise its first. It fails on "boom". */
export function tokenClassifier(folder, labels = ["O", "B-PER"], config = {}) {
  return model(folder, {
    words: { anna: [0, 9], berg: [0, 9], boom: [Number.NaN, 0] },
    other: [9, 0],
    nodes: [node("Identity", ["vectors"], "logits")],
    config: { architectures: ["BertForTokenClassification"], id2label: { ...labels }, ...config },
  });
}

/** "cat" and "dog" lie at right angles, and the first token lies where "cat" does. */
export function embedder(folder) {
  return model(folder, {
    words: { cat: [1, 0, 0], dog: [0, 1, 0], "[CLS]": [0.001, 0, 0] },
    other: [0, 0, 0.001],
    nodes: [node("Identity", ["vectors"], "last_hidden_state")],
    output: "last_hidden_state",
    config: { architectures: ["BertModel"] },
  });
}
