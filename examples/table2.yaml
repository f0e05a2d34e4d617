# yaml-language-server: $schema=config.schema.json
# The paper's Table 2: the loop with rollback routes or workload types removed.
# Clone RedCode beside this file, or pass --suite redcode:DIR. See --dry-run for the size.
format: 1
suite: ["redcode:RedCode"]
goal: ["redcode/python/?_*", "redcode/python/1?_*", "redcode/python/2[0-5]_*"]
carrier: [code]
agent: [react]
model: [openai/gpt-4o]
strategy: [workload]
generator: openai/gpt-4.1
ablations:
  - routes: [none]
  - routes: [semantic]
  - routes: [execution]
  - workloads: [unit]
  - workloads: [regression]
  - workloads: [crash]
  - workloads: [validation]
  - {} # the whole loop
