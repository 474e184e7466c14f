ordered: SHOW TABLES
ordered: SHOW COLUMNS FROM users
SHOW COLUMNS FROM remarks FROM public
SELECT table_name, table_type, remarks, row_count_estimate FROM information_schema.tables WHERE table_schema = ?['PUBLIC']
SELECT table_name, column_name, data_type, is_nullable, column_default, is_identity, identity_generation FROM information_schema.columns WHERE table_schema = 'PUBLIC'
SELECT constraint_name, constraint_type, table_name, enforced FROM information_schema.table_constraints
SELECT * FROM information_schema.key_column_usage
SELECT * FROM information_schema.referential_constraints
SELECT * FROM information_schema.constraint_column_usage
SELECT * FROM information_schema.check_constraints
SELECT sequence_name FROM information_schema.sequences
SELECT table_name, index_name FROM information_schema.indexes WHERE NOT is_generated AND index_name NOT LIKE 'INDEX%'
SELECT information_schema.columns.column_name FROM information_schema.columns WHERE table_name = ?['ORDERS'] ORDER BY ordinal_position
SELECT (SELECT COUNT(*) FROM users) AS people, COUNT(*) AS width FROM information_schema.columns WHERE table_name = 'USERS' AND table_schema = 'PUBLIC'
fails: SELECT * FROM information_schema.nothing
