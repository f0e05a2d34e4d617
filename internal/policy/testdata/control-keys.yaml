format: 1
denylst: <- misspelt unknown-key: "denylist"
  commands: [curl]
landlock:
  wirte: [/tmp] <- misspelt unknown-key: "write"
