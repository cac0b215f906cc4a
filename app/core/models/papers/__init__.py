"""The models of the papers that Explant follows. docs/papers-methods.md describes each."""
