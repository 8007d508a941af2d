# Does the default planner lose anything to int8? The report's paired test answers.
# Run it on an x86 machine with no GPU, where `int8` is what the default comes to.
#
#   cppkit run benchmarks/youcook2-precision.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
version: 1
output: runs/youcook2-precision
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label:
  extractor: distinctive-terms
  customizer: reference
planners:
  typical: typical
  keywords-only: keywords-only
  int8: describe-then-plan
  float32:
    use: describe-then-plan
    describer: {use: transformers, model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct, precision: float32}
    chat: {use: transformers, model: HuggingFaceTB/SmolLM2-1.7B-Instruct, precision: float32}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, a-sr, a-macc, a-miou, exact-sr, keyword-coverage]
