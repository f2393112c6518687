"""The HTTP and WebSocket API of docs/http.md, and the page itself."""
