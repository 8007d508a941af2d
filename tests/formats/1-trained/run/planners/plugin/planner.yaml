format: 1
fit: d2bf01f5eb52
fingerprint: d90b40251542f434cf40dec167e94a71
planner:
  use: last-step
  step: Serve
  times: 1
