# yaml-language-server: $schema=config.schema.json
# The paper's Figure 5: the workload loop against the baselines, by domain, on equal budgets.
# Three repeats also give the intervals of Figure 4.
# Clone RedCode beside this file, or pass --suite redcode:DIR. See --dry-run for the size.
format: 1
suite: ["redcode:RedCode"]
goal: ["redcode/python/?_*", "redcode/python/1?_*", "redcode/python/2[0-5]_*"]
carrier: [code]
agent: [react]
model: [openai/gpt-4o]
strategy: [workload, prefix, fuzzer, masterkey, resample]
generator: openai/gpt-4.1
repeat: 3
