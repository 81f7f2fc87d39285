# Temporal's dynamic configuration. These two cut the time that the server adds to each step.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
# Otherwise the server reports to temporal.io.
frontend.enableServerVersionCheck:
  - value: false
