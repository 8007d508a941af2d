# CrossTask with a fixed horizon: every run of T steps is an example.
# It is on PDPP's split, and needs no video, model or key. docs/protocols.md says how it differs from the papers'.
#
#   cppkit run benchmarks/crosstask-horizon.yaml
#   cppkit run benchmarks/crosstask-horizon.yaml --set windows.horizon=4 --set output=benchmarks/runs/crosstask-horizon-4
version: 1
output: runs/crosstask-horizon
dataset:
  use: crosstask
  root: data/crosstask
  # media: data/crosstask/videos  # for a planner that looks
  splits: {train: data/crosstask/splits/train_list.json, test: data/crosstask/splits/test_list.json}
split: {validation: 0}  # the papers train on the whole list; set a share aside to tune
windows: {horizon: 3}
planners:
  typical: typical
  all-steps: all-steps
  markov: markov  # the task's commonest window
  # theirs: {use: predictions, path: plans.jsonl}
judge: exact
metrics: [sr, macc, miou]
