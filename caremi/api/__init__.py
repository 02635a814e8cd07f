"""The public functions, by job. Each loads what it needs when it is called, so that importing caremi is instant."""
