-- Views, which are expanded
SELECT * FROM information_schema.tables WHERE table_schema = ?['public']
SELECT * FROM information_schema.columns WHERE table_schema = 'public'
SELECT * FROM information_schema.table_constraints WHERE table_schema = 'public' AND constraint_name NOT LIKE '%not_null'
SELECT * FROM information_schema.key_column_usage WHERE table_schema = 'public'
SELECT * FROM information_schema.referential_constraints
SELECT * FROM information_schema.constraint_column_usage WHERE table_schema = 'public'
SELECT * FROM information_schema.constraint_table_usage WHERE table_schema = 'public'
SELECT * FROM information_schema.sequences
SELECT DISTINCT table_name FROM information_schema.role_table_grants WHERE table_schema = 'public'
SELECT tc.table_name, kcu.column_name, ccu.table_name AS parent, ccu.column_name AS parent_column FROM information_schema.table_constraints AS tc JOIN information_schema.key_column_usage AS kcu ON tc.constraint_name = kcu.constraint_name AND tc.table_schema = kcu.table_schema JOIN information_schema.constraint_column_usage AS ccu ON ccu.constraint_name = tc.constraint_name WHERE tc.constraint_type = 'FOREIGN KEY'
SELECT schemaname, tablename, hasindexes FROM pg_tables WHERE schemaname = 'public'
SELECT * FROM pg_catalog.pg_indexes WHERE schemaname = 'public'
SELECT sequencename FROM pg_sequences
SELECT relname FROM pg_stat_user_tables
SELECT relname, indexrelname FROM pg_stat_user_indexes
SELECT tablename FROM pg_stats WHERE schemaname = 'public'

-- Tables
SELECT relname, relkind FROM pg_class WHERE relnamespace = 'public'::regnamespace
SELECT typname FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE nspname = 'public'
SELECT "pg_catalog"."pg_class"."relname" FROM "pg_catalog"."pg_class", pg_namespace WHERE "pg_catalog"."pg_class"."relnamespace" = pg_namespace.oid AND nspname = 'public' AND pg_class.xmin IS NOT NULL
SELECT ct.relname, ci.relname, i.indisunique, pg_get_indexdef(ci.oid, 1, false), pg_catalog.pg_get_indexdef(i.indexrelid, 0, true) FROM (pg_catalog.pg_class ct JOIN pg_index i ON ct.oid = i.indrelid) JOIN pg_class ci ON ci.oid = i.indexrelid WHERE ct.relname = ?['orders']
SELECT conname, contype, conkey, confkey, confdeltype, conrelid::regclass::text, CAST(CAST(confrelid AS regclass) AS text), pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
SELECT a.attname, format_type(atttypid, atttypmod), attidentity, pg_get_expr(adbin, adrelid) FROM pg_attribute a LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid IN ('users'::regclass, 'public.orders'::regclass, '"remarks"'::regclass) AND attnum > 0
SELECT t.table_name FROM information_schema.tables t LEFT JOIN pg_depend dep ON dep.objid = (quote_ident(t.table_schema)||'.'||quote_ident(t.table_name))::regclass::oid AND dep.deptype = 'e' WHERE table_schema = ?['public'] AND table_type = 'BASE TABLE' AND dep.objid IS NULL AND NOT (SELECT EXISTS (SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhrelid = (quote_ident(t.table_schema)||'.'||quote_ident(t.table_name))::regclass::oid))
SELECT EXISTS (SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace LEFT JOIN pg_catalog.pg_depend d ON d.objid = c.oid AND d.deptype = 'e' WHERE n.nspname = 'public' AND d.objid IS NULL AND c.relname ~ '^shard|_[0-9]$')
WITH keys AS (SELECT conrelid::regclass AS owner FROM pg_constraint WHERE contype = 'f') SELECT owner::text, COUNT(*) FROM keys GROUP BY owner::text
SELECT c.relname, c.relhastriggers, COUNT(*) FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid WHERE c.relname IN ('prefs', 'far', 'item') GROUP BY c.oid
TABLE information_schema.constraint_table_usage EXCEPT SELECT * FROM information_schema.constraint_table_usage WHERE table_schema <> 'public'
fails: SELECT nothing FROM pg_class
fails: SELECT * FROM information_schema.nothing

-- Names as arguments and results
SELECT attname FROM pg_attribute WHERE attrelid = ?['visits']::regclass AND attnum > 0 ORDER BY attnum
SELECT to_regclass(?['public.far'])::text, to_regclass('unborn') IS NULL, to_regclass('users_2') IS NULL AS shard_is_hidden
SELECT 'users'::regclass, to_regclass('remarks'), 'by_total'::regclass
SELECT conrelid::regclass, conname FROM pg_constraint WHERE confrelid = 'USERS'::regclass
SELECT 'DROP TABLE ' || oid::regclass, format('TRUNCATE %s', oid::regclass) FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
SELECT pg_get_serial_sequence('users', 'id'), pg_get_serial_sequence(?['public.orders'], ?['id'])
SELECT table_name, pg_get_serial_sequence(table_name, column_name) FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'id'
SELECT obj_description('orders'::regclass), obj_description(regclass 'orders', 'pg_class')
SELECT has_table_privilege('orders', 'SELECT'), has_column_privilege(current_user, ?['users'], 'email', 'UPDATE')
SELECT pg_size_pretty(pg_relation_size('products')), pg_total_relation_size(oid) > 0 FROM pg_class WHERE relname = 'users'
fails: SELECT 'unborn'::regclass

-- The catalog among other work
SELECT (SELECT COUNT(*) FROM users) AS people, COUNT(*) AS width FROM information_schema.columns WHERE table_name = 'users'
SELECT setval(pg_get_serial_sequence('users', 'id'), (SELECT MAX(id) FROM users))
SELECT setval(pg_get_serial_sequence('users', 'id'), MAX(id)) FROM users
