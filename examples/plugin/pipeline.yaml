# Uses this folder's plugin on the quickstart's drawn procedures. It loads no model.
#
#   pip install ./examples/plugin
#   cppkit run examples/plugin/pipeline.yaml
version: 1
output: runs/markov
note: The frames are drawn by a script.
dataset: {use: table, path: ../quickstart/drawn/steps.csv}
planners:
  typical: typical
  markov: {use: keyword-chain, max_steps: 6}
judge: exact
metrics: [strict-miou, edit-similarity]
