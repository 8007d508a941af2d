# COIN as planning for assistance: the next T steps, given those that are done.
# It is on PDPP's split, and needs no video, model or key. docs/protocols.md says how it differs from the papers'.
#
#   cppkit run benchmarks/coin-assistance.yaml
#   cppkit run benchmarks/coin-assistance.yaml --set windows.horizon=4 --set output=benchmarks/runs/coin-assistance-4
version: 1
output: runs/coin-assistance
dataset:
  use: coin
  root: data/coin
  # media: data/coin/videos  # for a planner that looks
  splits: {train: data/coin/splits/coin_train_70.json, test: data/coin/splits/coin_test_30.json}
split: {validation: 0}  # the papers train on the whole list; set a share aside to tune
windows: {horizon: 3, history: true}
planners:
  typical: typical
  all-steps: all-steps
  markov: markov  # the commonest continuation of the last step done
  # theirs: {use: predictions, path: plans.jsonl}
judge: exact
metrics: [sr, macc, miou]
