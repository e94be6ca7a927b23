"""From tokens to the structure that a reader sees on the page. Nothing here knows a symbol's meaning."""
