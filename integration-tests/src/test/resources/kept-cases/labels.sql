# A label that is made of an expression has a question mark for each character that no name can hold.
-- MARIADB 1 nodes, tables: {t0: {key: id, rule: {type: range, file: ranges.txt, default: 1}}}
CREATE TABLE t0 (id INT NOT NULL, k INT NOT NULL, a INT DEFAULT 5, s VARCHAR(60) COLLATE utf8mb4_unicode_ci, c4 INT, c5 BIGINT, c6 VARCHAR(20) COLLATE utf8mb4_nopad_bin, c7 VARCHAR(20) COLLATE utf8mb4_nopad_bin, c8 FLOAT, PRIMARY KEY (id))
CREATE TABLE t4 (id INT NOT NULL, k VARCHAR(60) COLLATE utf8mb4_unicode_ci NOT NULL, a INT DEFAULT 5, s VARCHAR(60) COLLATE utf8mb4_unicode_ci, c4 VARCHAR(20) COLLATE utf8mb4_nopad_bin, c5 VARCHAR(20) COLLATE utf8mb4_nopad_bin, c6 VARCHAR(20) COLLATE utf8mb4_nopad_bin, c7 VARCHAR(20) COLLATE utf8mb4_nopad_bin, PRIMARY KEY (id))
-- compare: AUTOCOMMIT, literal
SELECT r0.id, (SELECT COUNT(*) FROM t4 r1 WHERE r1.c4 = '😀') FROM t0 r0

# A name in ORDER BY that two columns have is an error, though the shards sort by position.
-- POSTGRESQL 1 nodes, tables: {t0: {key: k, rule: {type: month, begin: 2024-12-01}}}
CREATE TABLE t0 (id INT NOT NULL, k TIMESTAMP(6) NOT NULL, a INT, s VARCHAR(60), c4 TIMESTAMP(6), c5 VARCHAR(60), c6 VARCHAR(60), PRIMARY KEY (id, k))
-- compare: AUTOCOMMIT, literal
SELECT CASE WHEN id = ?[1] THEN k ELSE k END, k FROM t0 r0 ORDER BY k, id
