# No objectives, so the search visits every state.
tournament: census
kernel: governor.yaml
