"""Tasks that users define in a file of their own: any experiment, or a domain for L³."""
