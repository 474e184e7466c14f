nodes:
  db0: {url: "jdbc:h2:mem:a"}
tables:
  t: {key: id, rule: {type: range, file: ../mycat-vectors/range-default.txt}}
