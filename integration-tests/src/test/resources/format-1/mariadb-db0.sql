CREATE TABLE `country` (
  `code` char(2) NOT NULL,
  `name` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `country` VALUES
('nz','New Zealand'),
('pt','Portugal');
CREATE TABLE `customer_0` (
  `id` int(11) NOT NULL,
  `email` varchar(40) DEFAULT NULL,
  `country` char(2) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `email` (`email`),
  KEY `country` (`country`),
  CONSTRAINT `customer_ibfk_1` FOREIGN KEY (`country`) REFERENCES `country` (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `customer_0` VALUES
(4,'bob@example.com','nz');
CREATE TABLE `customer_2` (
  `id` int(11) NOT NULL,
  `email` varchar(40) DEFAULT NULL,
  `country` char(2) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `email` (`email`),
  KEY `country` (`country`),
  CONSTRAINT `customer_2_ibfk_1` FOREIGN KEY (`country`) REFERENCES `country` (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `customer_2` VALUES
(2,'zoë@example.com','pt');
CREATE TABLE `product_0` (
  `sku` varchar(10) NOT NULL,
  `price` decimal(8,2) DEFAULT NULL,
  PRIMARY KEY (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `product_0` VALUES
('Tea',4.50);
CREATE TABLE `product_2` (
  `sku` varchar(10) NOT NULL,
  `price` decimal(8,2) DEFAULT NULL,
  PRIMARY KEY (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `product_2` VALUES
('café',5.25),
('pot',22.00);
CREATE TABLE `purchase_0` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `customer_id` int(11) NOT NULL,
  `sku` varchar(10) DEFAULT NULL,
  `note` text DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `customer_id` (`customer_id`),
  KEY `sku` (`sku`),
  CONSTRAINT `purchase_ibfk_1` FOREIGN KEY (`customer_id`) REFERENCES `customer_0` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `purchase_2` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `customer_id` int(11) NOT NULL,
  `sku` varchar(10) DEFAULT NULL,
  `note` text DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `customer_id` (`customer_id`),
  KEY `sku` (`sku`),
  CONSTRAINT `purchase_2_ibfk_1` FOREIGN KEY (`customer_id`) REFERENCES `customer_2` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `purchase_2` VALUES
(2,2,'café','~shard1:3b294cad:4c81d4d408414dce80bfdf7bf69d407f8'),
(3,2,'cup',NULL);
CREATE TABLE `shard_catalog` (
  `kind` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `content` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_catalog` VALUES
('change','fc536cc5-9682-4d63-9dcf-3d4f4ddc3227','',920574724020),
('foreign_key','customer.customer_ibfk_1','name=customer_ibfk_1&child=customer&column=country&parent=country&parent-column=code&on-delete=RESTRICT&on-update=RESTRICT&real=true',578919224908),
('foreign_key','purchase.purchase_ibfk_1','name=purchase_ibfk_1&child=purchase&column=customer_id&parent=customer&parent-column=id&on-delete=RESTRICT&on-update=RESTRICT&real=true',746571214920),
('foreign_key','purchase.purchase_ibfk_2','name=purchase_ibfk_2&child=purchase&column=sku&parent=product&parent-column=sku&on-delete=RESTRICT&on-update=RESTRICT&real=false',67780367911),
('index','shard_index_customer_45a76ce8','table=customer&key=email',853930010292),
('index','shard_index_purchase_6eec9a34','table=purchase&key=PRIMARY',855203242023),
('index','shard_index_visit_25eda755','table=visit&key=PRIMARY',151779464384),
('member','db1','',618156462687),
('node','','format=1&cluster=b75bbef1ff1d45b8&name=db0&default=db0',591230170403),
('note','offload.purchase.note','value=out',801816632191),
('table','Remark','placement=whole&node=db1&face=shard_template_Remark',346572796322),
('table','country','placement=broadcast&node=db0&node=db1&face=country',95586454338),
('table','customer','placement=sharded&key=id&rule=%7Btype%3A+mod%2C+count%3A+4%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=customer_0',483066702632),
('table','product','placement=sharded&key=sku&rule=%7Btype%3A+murmur%2C+count%3A+3%2C+seed%3A+0%2C+virtual-buckets%3A+160%2C+exact%3A+false%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=product_0',434722333460),
('table','purchase','placement=sharded&key=customer_id&rule=%7Btype%3A+mod%2C+count%3A+4%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=purchase_0',1082750660088),
('table','visit','placement=sharded&key=seen&rule=%7Btype%3A+month%2C+begin%3A+2025-01-01%2C+zone%3A+UTC%7D&names=%7Btable%7D_%7Bdate%3AyyyyMM%7D&node=db0&node=db1&face=shard_template_visit',117167498926);
CREATE TABLE `shard_decision` (
  `id` varchar(64) NOT NULL,
  `state` char(1) NOT NULL,
  `nodes` longtext NOT NULL,
  `xid` varchar(300) NOT NULL,
  `decided_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=ascii COLLATE=ascii_bin;
INSERT INTO `shard_decision` VALUES
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000001','C','b68ab3f1','',1798705738),
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000002','C','b68ab3f1','',1798705738),
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000003','C','b68ab3f1','',1798705738),
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000004','C','b68ab3f1','',1798705738),
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000005','C','b68ab3f1','',1798705739),
('shard1.3b294cad.c18d8367.0d498c9c35980fa438c6ae0000000000000006','C','b68ab3f1','',1798705739);
CREATE TABLE `shard_ids` (
  `table_name` varbinary(256) NOT NULL,
  `last_id` bigint(20) NOT NULL,
  `format` smallint(6) NOT NULL,
  PRIMARY KEY (`table_name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_ids` VALUES
(0x7075726368617365,3,1);
CREATE TABLE `shard_index_customer_45a76ce8` (
  `email` varchar(40) NOT NULL,
  `id` int(11) DEFAULT NULL,
  UNIQUE KEY `email` (`email`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_index_customer_45a76ce8` VALUES
('ann@example.com',1),
('bob@example.com',4),
('zoë@example.com',2);
CREATE TABLE `shard_index_purchase_6eec9a34` (
  `id` bigint(20) unsigned NOT NULL,
  `customer_id` int(11) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_index_purchase_6eec9a34` VALUES
(1,1),
(2,2),
(3,2);
CREATE TABLE `shard_index_visit_25eda755` (
  `id` int(11) NOT NULL,
  `seen` date DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_index_visit_25eda755` VALUES
(1,'2025-01-31'),
(2,'2025-02-01'),
(3,'2025-04-15');
CREATE TABLE `shard_once` (
  `id` varchar(65) NOT NULL,
  `content` longtext NOT NULL,
  `expires_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `expires_at` (`expires_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=ascii COLLATE=ascii_bin;
INSERT INTO `shard_once` VALUES
('h4a595bafce613b072d0eac145749039c681a382cee53605f6cbe02efa7792b7d','646230',1799310539),
('u4a595bafce613b072d0eac145749039c681a382cee53605f6cbe02efa7792b7d','08869f398db52a2112bc9bffef1fa9811daa5949254975cb58fd9a2cfe17d3a7 1;4;;',1799310539);
CREATE TABLE `shard_readers` (
  `process` varchar(36) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `expires` bigint(20) NOT NULL,
  PRIMARY KEY (`process`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `shard_template_Remark` (
  `id` int(11) NOT NULL,
  `body` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `shard_template_visit` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `visit_202501` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `visit_202501` VALUES
(1,'2025-01-31');
CREATE TABLE `visit_202701` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
