"""The local web page: a way in that parses a request, calls an operation and renders a template."""
