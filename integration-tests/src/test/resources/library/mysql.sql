-- A lending library. member and loan are sharded, branch is broadcast, and the rest stays whole.
CREATE TABLE branch (id INT PRIMARY KEY, town VARCHAR(30) NOT NULL);
CREATE TABLE book (id INT AUTO_INCREMENT PRIMARY KEY, title VARCHAR(80) NOT NULL, branch_id INT NOT NULL, cover BLOB,
    CONSTRAINT shelved_at FOREIGN KEY (branch_id) REFERENCES branch (id));
CREATE TABLE book_words (book_id INT PRIMARY KEY, words TEXT);
CREATE TABLE member (id INT AUTO_INCREMENT PRIMARY KEY, email VARCHAR(80) NOT NULL UNIQUE, branch_id INT NOT NULL,
    card VARBINARY(16), flags BIT(10), kind ENUM('adult', 'child') DEFAULT 'adult', seen TIMESTAMP NULL, note TEXT,
    CONSTRAINT joined_at FOREIGN KEY (branch_id) REFERENCES branch (id));
CREATE TABLE loan (id BIGINT AUTO_INCREMENT PRIMARY KEY, member_id INT NOT NULL, book_id INT NOT NULL, days INT, fee DECIMAL(6,2),
    weeks INT AS (days DIV 7) STORED,
    CONSTRAINT lent_to FOREIGN KEY (member_id) REFERENCES member (id) ON DELETE CASCADE,
    CONSTRAINT lent_book FOREIGN KEY (book_id) REFERENCES book (id));
CREATE TABLE review (book_id INT, stars INT, CONSTRAINT about FOREIGN KEY (book_id) REFERENCES book (id));

DELIMITER //
CREATE FUNCTION fee_for(days INT) RETURNS DECIMAL(6,2) DETERMINISTIC RETURN days * 0.25 //
CREATE PROCEDURE retitle(IN book_id INT, IN new_title VARCHAR(80))
BEGIN
    UPDATE book_words SET words = CONCAT(new_title, '; renamed') WHERE book_words.book_id = book_id;
END //
CREATE TRIGGER index_book AFTER INSERT ON book FOR EACH ROW
BEGIN
    INSERT INTO book_words VALUES (NEW.id, LOWER(NEW.title));
END //
CREATE TRIGGER set_days BEFORE INSERT ON loan FOR EACH ROW SET NEW.days = COALESCE(NEW.days, 13) + 1 //
CREATE TRIGGER charge BEFORE INSERT ON loan FOR EACH ROW FOLLOWS set_days SET NEW.fee = fee_for(NEW.days) //
DELIMITER ;
SET @mode = @@sql_mode, sql_mode = 'PIPES_AS_CONCAT';
CREATE TRIGGER mark_note BEFORE UPDATE ON member FOR EACH ROW SET NEW.note = NEW.note || '!';
SET sql_mode = @mode;

CREATE VIEW titles AS SELECT id, title FROM book;
CREATE VIEW owing (member_id, email, fees) AS
    SELECT m.id, m.email, SUM(l.fee) FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.id, m.email;
CREATE VIEW debtors AS SELECT email, fees FROM owing WHERE fees > 3;

INSERT INTO branch VALUES (1, 'Århus'), (2, 'Łódź');
INSERT INTO book (title, branch_id, cover) VALUES ('Emma', 1, 0xFFD8005C27220A0D1A80), ('It''s; a \\ life?', 2, '');
INSERT INTO member (email, branch_id, card, flags, seen, note) VALUES
    ('a@example.com', 1, 0xC328F09F9880EDA080, b'1011111111', '2024-03-10 02:30:00', 'two\nlines;\t😀'),
    ('b@example.com', 2, 'plain', b'0', NULL, '\\.'), ('c@example.com', 1, 0xC3A9, NULL, NULL, ''), ('gone@example.com', 1, NULL, NULL, NULL, NULL);
INSERT INTO loan (member_id, book_id, days) VALUES (1, 1, 3), (2, 1, NULL), (3, 2, 30), (1, 2, 20), (4, 1, 1);
INSERT INTO review VALUES (1, 5);
DELETE FROM member WHERE id = 4;
