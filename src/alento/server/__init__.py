"""`alento serve`: the page, OpenAI's speech API, a WebSocket and Wyoming, all over one `Service`."""
