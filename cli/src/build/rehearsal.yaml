# The launcher backs up these databases in memory, to learn which classes a command loads.
nodes:
  a: {url: "jdbc:h2:mem:a;DATABASE_TO_LOWER=TRUE;INIT=CREATE TABLE IF NOT EXISTS t_0 (id INT PRIMARY KEY) AS SELECT 0"}
  b: {url: "jdbc:h2:mem:b;DATABASE_TO_LOWER=TRUE;INIT=CREATE TABLE IF NOT EXISTS t_1 (id INT PRIMARY KEY) AS SELECT 1"}
tables:
  t: {key: id, rule: {type: mod, count: 2}}
