format: 1
static:
  checks: [netwrok] <- misspelt unknown-value: "network"
landlock:
  write: [/tmp/*] <- dead invalid-rule: name a file
egress:
  allow: ["https://a.example"] <- dead invalid-rule: write a name
