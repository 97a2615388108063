"""From a request to audio: selecting and loading a model, the request pipeline and the scheduler."""
