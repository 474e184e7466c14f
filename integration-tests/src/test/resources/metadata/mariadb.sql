-- SHOW and DESCRIBE
ordered: SHOW TABLES
ordered: show full tables from `${db}` like ?['%r%']
SHOW TABLES LIKE 'USERS'
SHOW TABLES LIKE 'users\_%'
SHOW FULL TABLES WHERE Table_type = 'BASE TABLE' AND `Tables_in_${db}` <> ?['far']
ordered: DESCRIBE orders
DESC ${db}.users email
EXPLAIN remarks
ordered: SHOW FULL COLUMNS FROM visits FROM ${db}
SHOW COLUMNS FROM far WHERE Field = ?['b']
SHOW FIELDS IN prefs
ordered: SHOW INDEX FROM orders
SHOW KEYS FROM far WHERE Key_name = 'PRIMARY'
SHOW CREATE TABLE users
SHOW CREATE TABLE `${db}`.`orders`
SHOW CREATE TABLE products
SHOW CREATE TABLE remarks
SHOW CREATE TABLE prefs
SHOW CREATE TABLE visits
SHOW CREATE TABLE country
SHOW CREATE TABLE item
SHOW TABLE STATUS LIKE 'users\_0'
SHOW TRIGGERS
fails: SHOW CREATE TABLE unborn
fails: DESCRIBE nowhere
fails: SHOW COLUMNS FROM users_2
fails: SHOW TABLES FROM nowhere

-- What tools send
SELECT table_name FROM information_schema.tables WHERE table_schema = ?['${db}'] AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1
SELECT SUM(found) FROM ((SELECT 1 as found FROM information_schema.tables WHERE table_schema = DATABASE()) UNION ALL (SELECT 1 as found FROM information_schema.views WHERE table_schema = DATABASE() LIMIT 1) UNION ALL (SELECT 1 as found FROM information_schema.table_constraints WHERE table_schema = DATABASE()) UNION ALL (SELECT 1 as found FROM information_schema.triggers WHERE event_object_schema = DATABASE() LIMIT 1) UNION ALL (SELECT 1 as found FROM information_schema.events WHERE event_schema = DATABASE() LIMIT 1)) as all_found
SELECT TABLE_NAME, TABLE_COMMENT, AUTO_INCREMENT, ENGINE FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = '${db}';
SELECT * FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()
SELECT * FROM information_schema.key_column_usage WHERE table_schema = DATABASE()
SELECT * FROM information_schema.table_constraints WHERE table_schema = DATABASE()
SELECT * FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()
SELECT * FROM information_schema.check_constraints WHERE constraint_schema = DATABASE()
SELECT table_name, Index_Name, s.non_unique, seq_in_index, column_name FROM information_schema.statistics s WHERE table_schema = DATABASE()
SELECT a.constraint_name, a.table_name, a.referenced_table_name, b.delete_rule FROM information_schema.key_column_usage a JOIN information_schema.referential_constraints b USING (constraint_schema, constraint_name) WHERE a.table_schema = ?['${db}'] AND b.constraint_schema = '${db}'
SELECT `information_schema`.`COLUMNS`.`COLUMN_NAME` FROM `information_schema`.`COLUMNS` WHERE `information_schema`.`COLUMNS`.`TABLE_SCHEMA` = DATABASE() AND `information_schema`.`COLUMNS`.`TABLE_NAME` = ?['orders'] ORDER BY ordinal_position
SELECT t.table_name, COUNT(*) FROM information_schema.tables t, information_schema.columns c WHERE t.table_schema = DATABASE() AND c.table_schema = DATABASE() AND c.table_name = t.table_name GROUP BY t.table_name
SELECT EXISTS(SELECT * FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'remarks')
SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = ?['${db}']
fails: SELECT nothing FROM information_schema.tables
fails: SELECT * FROM information_schema.nothing

-- The catalog among other work
SELECT (SELECT COUNT(*) FROM users) AS people, COUNT(*) AS width FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'users'
SET @width = (SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders')
SELECT @width + 0 AS width
