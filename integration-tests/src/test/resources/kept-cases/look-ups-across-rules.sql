# An index entry names a shard of its own table, and not of one that is joined to it under another rule.
-- H2 2 nodes, tables: {shelf: {key: id, rule: {type: mod, count: 2}}, book: {key: shelf_id, rule: {type: mod, count: 3}}}
CREATE TABLE shelf (id INT PRIMARY KEY)
CREATE TABLE book (id INT PRIMARY KEY, shelf_id INT NOT NULL)
INSERT INTO shelf VALUES (3), (5)
INSERT INTO book VALUES (1, 3), (2, 5)
-- compare: AUTOCOMMIT, literal
SELECT s.id FROM shelf s JOIN book b ON b.shelf_id = s.id WHERE b.id = 1
SELECT s.id FROM shelf s JOIN book b ON b.shelf_id = s.id WHERE b.id = 2
