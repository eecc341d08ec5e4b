-- A dump of the database that release 1.0.0 made after two people registered.
-- Never edit it: test_database.py checks that today's server still opens it.
CREATE TABLE `accounts` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(512) NOT NULL,
  `name_key` varbinary(2048) NOT NULL,
  `password_hash` varchar(128) CHARACTER SET ascii COLLATE ascii_general_ci NOT NULL,
  `folder` char(32) CHARACTER SET ascii COLLATE ascii_general_ci NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name_key` (`name_key`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO `accounts` VALUES (1,'Ada',0x616461,'$argon2id$v=19$m=19456,t=2,p=1$YjgPB6giE8a8uSxgMNIG0Q$Q4cbkqwmrYtTePRH31HxBXfO4NFT6mersp2j6TGFE/Q','a68882f5e285d2b1d17f505eefb2542d');
INSERT INTO `accounts` VALUES (2,'张三🦀',0xE5BCA0E4B889F09FA680,'$argon2id$v=19$m=19456,t=2,p=1$MZh751dwGgo+IdjRZiTs9Q$rc0oNvYHPIB56snpCzFk2uEggk01zBlU4nkWDHDN6lg','18cad23c9b6da44663d0981ce5319d39');
CREATE TABLE `logins` (
  `token_hash` varbinary(64) NOT NULL,
  `account_id` bigint(20) NOT NULL,
  `expires_at` bigint(20) NOT NULL,
  PRIMARY KEY (`token_hash`),
  KEY `expires_at` (`expires_at`),
  KEY `account_id` (`account_id`),
  CONSTRAINT `logins_ibfk_1` FOREIGN KEY (`account_id`) REFERENCES `accounts` (`id`) ON DELETE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `logins` VALUES (0x33653833633736663430343930653239353330343064396532383266383962666661323532633839343133343439343063623237383662656663666561363731,1,1799672192);
INSERT INTO `logins` VALUES (0x35643762313465643164373735616363626665643139313638376265633166316262646136303664343237323966346566636235663136653164643039653337,2,1799672193);
CREATE TABLE `schema_version` (
  `version` int(11) NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `schema_version` VALUES (1);
