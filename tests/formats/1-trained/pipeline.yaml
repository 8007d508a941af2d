version: 1
output: run
shared:
  gpt: {use: litellm, model: openai/gpt-6-luna, api_base: "http://127.0.0.1:34849/v1", retries: 0}
  bert: {use: sentence-transformers, model: models/bert}
dataset: {use: table, path: steps.csv}
label:
  extractor: {use: llm, chat: {ref: gpt}}
  customizer: {use: llm, chat: {ref: gpt}}
planners:
  retrieval: {use: retrieval, encoder: {ref: bert}, frame_model: models/dino}
  few-shot: {use: llm, chat: {ref: gpt}, shots: 1}
  plugin: last-step
  tuned: {use: vlm, model: models/llava, prompt: prompt.jinja, max_tokens: 8, train: {epochs: 1, batch_size: 2, rank: 1}}
judge: {use: cosine, encoder: {ref: bert}}
metrics:
  - strict-miou
  - {use: a-relevance, judge: {use: llm, chat: {ref: gpt}}}
  - {use: a-sr, mapper: {use: llm-order, chat: {ref: gpt}}}
