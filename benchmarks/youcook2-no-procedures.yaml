# YouCook2 with no procedure to plan from, so that a small local model has to know the dish.
#
#   cppkit run benchmarks/youcook2-no-procedures.yaml --limit 25 --set dataset.root=DIR --set dataset.media=DIR/frames
version: 1
output: runs/youcook2-no-procedures
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label: {extractor: distinctive-terms, customizer: reference, window_keywords: all}
planners:
  keywords-only: keywords-only
  describe-then-plan: describe-then-plan
  grounded: {use: grounded, from_training: false}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, {use: strict-miou, judge: local}]
