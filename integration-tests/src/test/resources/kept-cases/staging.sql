# A pushed-down branch of a union needs parentheses around its LIMIT.
-- MARIADB 2 nodes, tables: {t0: {key: k, rule: {type: mod, count: 4}}}
CREATE TABLE t0 (id INT NOT NULL, k BIGINT DEFAULT 2 NOT NULL, a INT, s VARCHAR(40) COLLATE utf8mb4_unicode_ci, c4 UUID, c5 VARCHAR(40) COLLATE utf8mb4_unicode_ci, PRIMARY KEY (k, id))
-- compare: AUTOCOMMIT, literal
SELECT COUNT(*) AS v1 FROM t0 r0 GROUP BY r0.k UNION ALL SELECT r1.id AS v1 FROM t0 r1

# A staged constant must stay coercible.
-- MARIADB 2 nodes, tables: {t0: {key: k, rule: {type: mod, count: 4}}, t3: {broadcast: true}}
CREATE TABLE t0 (id INT NOT NULL, k BIGINT DEFAULT 2 NOT NULL, a INT, s VARCHAR(40) COLLATE utf8mb4_unicode_ci, c4 UUID, c5 VARCHAR(40) COLLATE utf8mb4_unicode_ci, PRIMARY KEY (k, id))
CREATE TABLE t3 (id INT NOT NULL, k INT DEFAULT 2 NOT NULL, a INT DEFAULT 5, s VARCHAR(40) COLLATE utf8mb4_unicode_ci, c4 BIGINT, c5 UUID, c6 DATETIME(6), c7 DATETIME(6), PRIMARY KEY (id))
-- compare: AUTOCOMMIT, literal
folded: SELECT r0.id FROM t3 r0 WHERE r0.s IN (SELECT MAX('A') AS v1 FROM t0 r1)

# The same in a union.
-- MARIADB 2 nodes, tables: {t0: {key: id, rule: {type: mod, count: 4}}}
CREATE TABLE t0 (id INT NOT NULL, k INT NOT NULL, a INT, s VARCHAR(40) COLLATE utf8mb4_unicode_ci, c4 FLOAT, c5 INT, c6 DATE, PRIMARY KEY (id))
-- compare: AUTOCOMMIT, literal
folded: SELECT MIN('a') AS v1 FROM t0 r0 UNION ALL SELECT r1.s AS v1 FROM t0 r1

# A join key may be too large for the column that it filters.
-- POSTGRESQL 3 nodes, tables: {t0: {key: k, rule: {type: mod, count: 4}}, t1: {key: k, rule: {type: mod, count: 4}}}
CREATE TABLE t0 (id INT NOT NULL, k BIGINT NOT NULL, a INT, s VARCHAR(40), c4 TIMESTAMP(6), c5 BIT(4), PRIMARY KEY (id))
CREATE TABLE t1 (id INT NOT NULL, k BIGINT NOT NULL, a INT DEFAULT 5, s VARCHAR(40), u INT UNIQUE, c5 BOOLEAN, c6 TIMESTAMP(6), PRIMARY KEY (id, k))
INSERT INTO t1 (id, k, a, s, u, c5, c6) VALUES (11, -9223372036854775807, 0, 'á', 3, NULL, TIMESTAMP '2025-02-14 12:30:00.5')
-- compare: AUTOCOMMIT, literal
SELECT r0.id FROM t1 r0 JOIN t0 r1 ON r1.a = r0.k

# The same on H2.
-- H2 1 nodes, tables: {t0: {key: k, rule: {type: month, begin: 2024-12-01}}, t4: {broadcast: true}}
CREATE TABLE t0 (id INT NOT NULL, k TIMESTAMP(6) NOT NULL, a INT, s VARCHAR(40), c4 TIMESTAMP(6) WITH TIME ZONE, c5 DOUBLE PRECISION, c6 VARBINARY(8), c7 VARCHAR(40), c8 VARBINARY(8), PRIMARY KEY (id))
CREATE TABLE t4 (id INT NOT NULL, k DATE DEFAULT DATE '2025-01-31' NOT NULL, a INT, s VARCHAR(40), u INT UNIQUE, c5 VARBINARY(8), c6 BIGINT, c7 VARCHAR(40), c8 VARCHAR(20), c9 DOUBLE PRECISION, PRIMARY KEY (id, k))
INSERT INTO t4 (id, k, a, s, u, c5, c6, c7, c8, c9) VALUES (2, DATE '2025-02-01', NULL, 'a ', 12, X'ff27', 9007199254740993, NULL, '"', NULL), (3, DATE '2025-01-01', 4, NULL, 11, NULL, -3, NULL, 'a ', 3.75)
-- compare: AUTOCOMMIT, literal
SELECT r0.id FROM t0 r0 JOIN t4 r1 ON r1.c6 = r0.id RIGHT JOIN t4 ON t4.a = r1.u
