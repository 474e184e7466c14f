# An untyped NULL takes the type of its target column.
-- POSTGRESQL 3 nodes, tables: {t1: {key: k, rule: {type: mod, count: 4}, soft-delete: {column: gone, deleted: 1}}, t2: {key: k, rule: {type: murmur, count: 3}}}
CREATE TABLE t1 (id INT NOT NULL, k INT DEFAULT 2 NOT NULL, a INT DEFAULT 5, s VARCHAR(40), c4 REAL, c5 TIMESTAMP(6), c6 BIGINT, gone INT)
CREATE TABLE t2 (id INT NOT NULL, k INT NOT NULL, a INT, s VARCHAR(40), c4 INT[], c5 DECIMAL(12,2), c6 DATE)
-- compare: TRANSACTION, literal
unordered: INSERT INTO t2 (id, k, c4) SELECT r1.id + 100, ?[1], NULL FROM t1 r1 ORDER BY r1.id LIMIT 3
SELECT * FROM t2

# So does an untyped string.
-- POSTGRESQL 3 nodes, tables: {t0: {key: k, rule: {type: range, file: ranges.txt, default: 1}}, t1: {key: k, rule: {type: range, file: ranges.txt, default: 1}}}
CREATE TABLE t0 (id INT NOT NULL, k INT DEFAULT 2 NOT NULL, a INT, s VARCHAR(40), c4 TIME(3), c5 TIME(3), c6 TIME(3), PRIMARY KEY (id, k))
CREATE TABLE t1 (id INT NOT NULL, k INT NOT NULL, a INT, s VARCHAR(40), c4 UUID, c5 DECIMAL(12,2), c6 INT, c7 DECIMAL(12,2), PRIMARY KEY (id, k))
-- compare: TRANSACTION, literal
unordered: INSERT INTO t1 (id, k, c4) SELECT t0.id + 100, ?[2], '00000001-0000-1000-8000-000000000001' FROM t0 ORDER BY t0.id LIMIT 3
SELECT * FROM t1

# CHAR keeps its padding, which H2's UNION drops.
-- H2 2 nodes, tables: {t0: {key: k, rule: {type: date, begin: 2024-12-01, days: 10, count: 3}}, t1: {key: k, rule: {type: date, begin: 2024-12-01, days: 10, count: 3}}}
CREATE TABLE t0 (id INT NOT NULL, k DATE NOT NULL, a INT, s VARCHAR(40), u INT UNIQUE, c5 BIGINT, c6 DOUBLE PRECISION, c7 TIMESTAMP(6), c8 DATE, PRIMARY KEY (id))
CREATE TABLE t1 (id INT NOT NULL, k DATE DEFAULT DATE '2025-01-31' NOT NULL, a INT, s VARCHAR(40), u INT UNIQUE, c5 DECIMAL(12,2), c6 DECIMAL(12,2), c7 BOOLEAN, c8 CHAR(3), PRIMARY KEY (k, id))
INSERT INTO t0 (id, k, a, s, u, c5, c6, c7, c8) VALUES (12, DATE '2025-02-01', NULL, 'b', NULL, NULL, 0.125, NULL, DATE '2025-02-28')
INSERT INTO t1 (id, k, a, s, u, c5, c6, c7, c8) VALUES (2, DATE '2025-02-01', -3, 'a', 12, NULL, -0.01, FALSE, 'xy')
-- compare: AUTOCOMMIT, literal
SELECT * FROM t0 r0 JOIN t1 ON t1.k = r0.k

# An ENUM's MAX is sorted by position, also when each group lies on one shard.
-- MARIADB 2 nodes, tables: {t4: {key: k, rule: {type: mod, count: 2}}}
CREATE TABLE t4 (id INT NOT NULL, k INT NOT NULL, c7 ENUM('low','mid','high'), PRIMARY KEY (id))
INSERT INTO t4 (id, k, c7) VALUES (1, 2, 'high'), (2, -1, 'low')
-- compare: AUTOCOMMIT, literal
SELECT r0.k FROM t4 r0 GROUP BY r0.k ORDER BY MAX(r0.c7), 1

# A number that a unique column cannot hold is not looked up in its index table.
-- H2 3 nodes, tables: {t0: {key: k, rule: {type: murmur, count: 4}}, t1: {key: k, rule: {type: murmur, count: 4}}}
CREATE TABLE t0 (id INT NOT NULL, k VARCHAR(60) NOT NULL, a INT, s VARCHAR(60), u INT UNIQUE, c5 DECIMAL(38,10), c6 INT, c7 VARCHAR(60), PRIMARY KEY (id, k))
CREATE TABLE t1 (id INT NOT NULL, k VARCHAR(60) NOT NULL, a INT, s VARCHAR(60), u INT UNIQUE, c5 BIGINT, c6 DOUBLE PRECISION, c7 DECIMAL(38,10), PRIMARY KEY (k, id))
-- compare: AUTOCOMMIT, literal
SELECT r0.id FROM t0 r0 JOIN t1 r1 ON r1.c5 = r0.u WHERE r1.c5 IN (?[1], ?[1], ?[4294967298])
