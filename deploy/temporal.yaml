# Temporal's dynamic configuration. These two cut the time that the server adds to each step.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
# A run whose worker has died under it several times in a row is otherwise left for up to ten minutes.
history.workflowTaskRetryMaxInterval:
  - value: 1s
# Otherwise the server reports to temporal.io.
frontend.enableServerVersionCheck:
  - value: false
