databaseChangeLog:
  - changeSet:
      id: tables
      author: shop
      preConditions:
        - not: [tableExists: {tableName: customers}]
      changes:
        - createTable:
            tableName: customers
            columns:
              - column: {name: id, type: bigint, autoIncrement: true, constraints: {primaryKey: true}}
              - column: {name: name, type: varchar(40), constraints: {nullable: false}}
        - createTable:
            tableName: orders
            columns:
              - column: {name: id, type: bigint, autoIncrement: true, constraints: {primaryKey: true}}
              - column: {name: customer_id, type: bigint, constraints: {nullable: false}}
        - addUniqueConstraint: {tableName: customers, columnNames: name, constraintName: uq_name}
        - createIndex: {tableName: orders, indexName: ix_customer, columns: [column: {name: customer_id}]}
        - addForeignKeyConstraint:
            constraintName: fk_customer
            baseTableName: orders
            baseColumnNames: customer_id
            referencedTableName: customers
            referencedColumnNames: id
  - changeSet:
      id: rows
      author: shop
      changes:
        - insert: {tableName: customers, columns: [column: {name: name, value: a}]}
        - insert: {tableName: customers, columns: [column: {name: name, value: b}]}
        - insert: {tableName: orders, columns: [column: {name: customer_id, valueNumeric: 2}]}
        - insert: {tableName: orders, columns: [column: {name: customer_id, valueNumeric: 1}]}
  - changeSet:
      id: notes
      author: shop
      preConditions:
        - tableExists: {tableName: orders}
        - columnExists: {tableName: orders, columnName: customer_id}
        - indexExists: {tableName: orders, indexName: ix_customer}
        - primaryKeyExists: {tableName: orders}
        - foreignKeyConstraintExists: {foreignKeyTableName: orders, foreignKeyName: fk_customer}
        - not: [columnExists: {tableName: orders, columnName: note}]
      changes:
        - addColumn: {tableName: orders, columns: [column: {name: note, type: varchar(40), defaultValue: none}]}
