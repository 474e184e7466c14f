-- A comment stays in the text that Flyway sends.
CREATE TABLE countries (code CHAR(2) PRIMARY KEY);
CREATE TABLE settings (name VARCHAR(20) PRIMARY KEY);
CREATE TABLE customers (
  id BIGINT PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  country CHAR(2),
  CONSTRAINT uq_name UNIQUE (name),
  CONSTRAINT fk_country FOREIGN KEY (country) REFERENCES countries (code)
);
CREATE TABLE orders (
  id BIGINT PRIMARY KEY,
  customer_id BIGINT NOT NULL,
  CONSTRAINT fk_customer FOREIGN KEY (customer_id) REFERENCES customers (id)
);

INSERT INTO countries VALUES ('nz');
INSERT INTO customers VALUES (1, 'a', 'nz'), (2, 'b', NULL);
INSERT INTO orders VALUES (1, 2), (2, 1);
