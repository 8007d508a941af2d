# YouCook2, with planners that run on two cores and need no key.
#
#   cppkit run benchmarks/youcook2.yaml --set dataset.root=DIR --set dataset.media=DIR/frames
#
# Add --limit 10 for a first look, or --set label=null for a run with no keywords.
# youcook2-finetune.yaml has the planner that trains.
version: 1
output: runs/youcook2
dataset: {use: youcook2, root: data/youcook2, media: data/youcook2/frames}
label:
  extractor: distinctive-terms
  customizer: reference
  window_keywords: all  # with `remaining`, their number gives away the position
planners:
  typical: typical
  all-steps: all-steps
  keywords-only: keywords-only
  consensus: consensus
  retrieval: retrieval
  grounded: {use: grounded, chat: null}
judge: {use: cosine, threshold: 0.6}
metrics: [strict-miou, {use: strict-miou, judge: local}, a-sr, a-macc, a-miou, exact-sr, keyword-coverage]
probes: [frame, keywords]
