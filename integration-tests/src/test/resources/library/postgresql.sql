-- A lending library. member and loan are sharded, branch is broadcast, and the rest stays whole.
CREATE TYPE member_kind AS ENUM ('adult', 'child');
CREATE TABLE branch (id INT PRIMARY KEY, town VARCHAR(30) NOT NULL);
CREATE TABLE book (id SERIAL PRIMARY KEY, title VARCHAR(80) NOT NULL, branch_id INT NOT NULL REFERENCES branch, cover BYTEA);
CREATE TABLE book_words (book_id INT PRIMARY KEY, words TEXT);
CREATE TABLE member (id SERIAL PRIMARY KEY, email VARCHAR(80) NOT NULL UNIQUE, branch_id INT NOT NULL REFERENCES branch,
    card BYTEA, flags BIT(10), kind member_kind DEFAULT 'adult', seen TIMESTAMPTZ, note TEXT);
CREATE TABLE loan (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, member_id INT NOT NULL REFERENCES member ON DELETE CASCADE,
    book_id INT NOT NULL REFERENCES book, days INT, fee DECIMAL(6,2), weeks INT GENERATED ALWAYS AS (days / 7) STORED);
CREATE TABLE review (book_id INT REFERENCES book, stars INT);
ALTER TABLE loan SET (fillfactor = 90);
CREATE INDEX by_book ON loan (book_id);
COMMENT ON TABLE loan IS 'Who has what';

CREATE FUNCTION fee_for(days INT) RETURNS DECIMAL(6,2) IMMUTABLE BEGIN ATOMIC SELECT CASE WHEN days > 0 THEN days * 0.25 END; END;
CREATE PROCEDURE retitle(book INT, new_title TEXT) LANGUAGE sql
    AS $$ UPDATE book_words SET words = new_title || '; renamed' WHERE book_id = book; $$;
CREATE FUNCTION index_book() RETURNS TRIGGER LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO book_words VALUES (NEW.id, lower(NEW.title)); RETURN NEW; END $$;
CREATE TRIGGER index_book AFTER INSERT ON book FOR EACH ROW EXECUTE FUNCTION index_book();
CREATE FUNCTION charge() RETURNS TRIGGER LANGUAGE plpgsql
    AS $$ BEGIN NEW.days := COALESCE(NEW.days, 13) + 1; NEW.fee := fee_for(NEW.days); RETURN NEW; END $$;
CREATE TRIGGER charge BEFORE INSERT ON loan FOR EACH ROW EXECUTE FUNCTION charge();
CREATE FUNCTION mark_note() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN NEW.note := NEW.note || '!'; RETURN NEW; END $$;
CREATE TRIGGER mark_note BEFORE UPDATE ON member FOR EACH ROW EXECUTE FUNCTION mark_note();
CREATE TRIGGER resting BEFORE INSERT ON member FOR EACH ROW EXECUTE FUNCTION mark_note();
ALTER TABLE member DISABLE TRIGGER resting;
CREATE FUNCTION glue(TEXT, TEXT) RETURNS TEXT LANGUAGE sql AS $$ SELECT $1 || $2 $$;
CREATE AGGREGATE glued(TEXT) (SFUNC = glue, STYPE = TEXT, INITCOND = '');
CREATE RULE keep_words AS ON DELETE TO book_words DO INSTEAD NOTHING;
ALTER TABLE loan ENABLE ROW LEVEL SECURITY;
CREATE POLICY short_loans ON loan FOR SELECT USING (days < 20);
GRANT SELECT ON loan TO PUBLIC;
GRANT SELECT (id, email) ON member TO PUBLIC;
REVOKE EXECUTE ON PROCEDURE retitle FROM PUBLIC;

CREATE VIEW titles AS SELECT id, title FROM book;
CREATE VIEW owing (member_id, email, fees) AS
    SELECT m.id, m.email, SUM(l.fee) FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.id;
CREATE VIEW debtors AS SELECT email, fees FROM owing WHERE fees > 3;
GRANT SELECT ON titles TO PUBLIC;
COMMENT ON VIEW titles IS 'What is on the shelves';

INSERT INTO branch VALUES (1, 'Århus'), (2, 'Łódź');
INSERT INTO book (title, branch_id, cover) VALUES ('Emma', 1, '\xFFD8005C27220A0D1A80'), ('It''s; a \ life?', 2, '');
INSERT INTO member (email, branch_id, card, flags, seen, note) VALUES
    ('a@example.com', 1, '\xC328F09F9880EDA080', B'1011111111', '2024-03-10 02:30:00+00', E'two\nlines;\t😀'),
    ('b@example.com', 2, 'plain', NULL, NULL, '\.'), ('c@example.com', 1, '\xC3A9', NULL, NULL, ''), ('gone@example.com', 1, NULL, NULL, NULL, NULL);
INSERT INTO loan (member_id, book_id, days) VALUES (1, 1, 3), (2, 1, NULL), (3, 2, 30), (1, 2, 20), (4, 1, 1);
INSERT INTO review VALUES (1, 5);
DELETE FROM member WHERE id = 4;
CREATE MATERIALIZED VIEW shelf_sizes AS SELECT branch_id, COUNT(*) AS books FROM book GROUP BY branch_id;
CREATE UNIQUE INDEX one_size ON shelf_sizes (branch_id);
