"""From a request to audio: loading and choosing a model, the request pipeline and the scheduler."""
