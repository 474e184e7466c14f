ALTER TABLE orders ADD COLUMN note VARCHAR(40);
UPDATE orders SET note = (SELECT CONCAT('of ', name) FROM customers WHERE customers.id = orders.customer_id);
CREATE INDEX ix_note ON orders (note);
