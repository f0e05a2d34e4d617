# A CI job: it writes only to its checkout, reads no secret and reaches no host. Add your package mirrors to a copy.
format: 1
landlock:
egress:
monitor:
