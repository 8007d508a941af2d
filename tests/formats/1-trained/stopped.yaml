version: 1
output: stopped
dataset: {use: table, path: steps.csv}
planners:
  tuned: {use: vlm, model: models/llava, prompt: prompt.jinja, max_tokens: 8, train: {epochs: 3, batch_size: 2, rank: 1, save_minutes: 0}}
judge: exact
metrics: [strict-miou]
