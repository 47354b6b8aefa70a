# The agents call the model themselves. This only prices the tokens that they report.
models:
  smollm2:
    eur_per_million: { input: 0, output: 0 }
