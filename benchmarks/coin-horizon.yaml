# COIN with a fixed horizon: every run of T steps is an example.
# It is on PDPP's split, and needs no video, model or key. docs/protocols.md says how it differs from the papers'.
#
#   cppkit run benchmarks/coin-horizon.yaml
#   cppkit run benchmarks/coin-horizon.yaml --set windows.horizon=4 --set output=benchmarks/runs/coin-horizon-4
version: 1
output: runs/coin-horizon
dataset:
  use: coin
  root: data/coin
  # media: data/coin/videos  # for a planner that looks
  splits: {train: data/coin/splits/coin_train_70.json, test: data/coin/splits/coin_test_30.json}
split: {validation: 0}  # the papers train on the whole list; set a share aside to tune
windows: {horizon: 3}
planners:
  typical: typical
  all-steps: all-steps
  markov: markov  # the task's commonest window
  # theirs: {use: predictions, path: plans.jsonl}
judge: exact
metrics: [sr, macc, miou]
