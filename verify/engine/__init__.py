"""The engine: it turns a claim into a verdict, and knows no paper."""
