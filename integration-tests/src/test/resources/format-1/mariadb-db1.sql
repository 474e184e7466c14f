CREATE TABLE `Remark` (
  `id` int(11) NOT NULL,
  `body` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Remark` VALUES
(1,'first');
CREATE TABLE `country` (
  `code` char(2) NOT NULL,
  `name` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `country` VALUES
('nz','New Zealand'),
('pt','Portugal');
CREATE TABLE `customer_1` (
  `id` int(11) NOT NULL,
  `email` varchar(40) DEFAULT NULL,
  `country` char(2) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `email` (`email`),
  KEY `country` (`country`),
  CONSTRAINT `customer_1_ibfk_1` FOREIGN KEY (`country`) REFERENCES `country` (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `customer_1` VALUES
(1,'ann@example.com','nz');
CREATE TABLE `customer_3` (
  `id` int(11) NOT NULL,
  `email` varchar(40) DEFAULT NULL,
  `country` char(2) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `email` (`email`),
  KEY `country` (`country`),
  CONSTRAINT `customer_3_ibfk_1` FOREIGN KEY (`country`) REFERENCES `country` (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `customer_3` VALUES
(3,NULL,NULL);
CREATE TABLE `product_1` (
  `sku` varchar(10) NOT NULL,
  `price` decimal(8,2) DEFAULT NULL,
  PRIMARY KEY (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `product_1` VALUES
('cup',10.00);
CREATE TABLE `purchase_1` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `customer_id` int(11) NOT NULL,
  `sku` varchar(10) DEFAULT NULL,
  `note` text DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `customer_id` (`customer_id`),
  KEY `sku` (`sku`),
  CONSTRAINT `purchase_1_ibfk_1` FOREIGN KEY (`customer_id`) REFERENCES `customer_1` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `purchase_1` VALUES
(1,1,'Tea','~shard1:3b294cad:4635ca4985cd3895ff3e0a1558fdc9259');
CREATE TABLE `purchase_3` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `customer_id` int(11) NOT NULL,
  `sku` varchar(10) DEFAULT NULL,
  `note` text DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `customer_id` (`customer_id`),
  KEY `sku` (`sku`),
  CONSTRAINT `purchase_3_ibfk_1` FOREIGN KEY (`customer_id`) REFERENCES `customer_3` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `shard_catalog` (
  `kind` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `content` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `shard_catalog` VALUES
('node','','format=1&cluster=b75bbef1ff1d45b8&name=db1&default=db0',450870340033);
CREATE TABLE `shard_decision` (
  `id` varchar(64) NOT NULL,
  `state` char(1) NOT NULL,
  `nodes` longtext NOT NULL,
  `xid` varchar(300) NOT NULL,
  `decided_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=ascii COLLATE=ascii_bin;
CREATE TABLE `shard_template_visit` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `visit_202502` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `visit_202502` VALUES
(2,'2025-02-01');
CREATE TABLE `visit_202504` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `visit_202504` VALUES
(3,'2025-04-15');
CREATE TABLE `visit_202612` (
  `id` int(11) NOT NULL,
  `seen` date NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
