"""Speed and memory, beside wget2 and lychee. docs/performance.md has the method."""
