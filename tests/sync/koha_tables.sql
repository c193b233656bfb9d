-- Just the tables and columns that the plugin reads, with the keys that it relies on.
DROP DATABASE IF EXISTS koha;
CREATE DATABASE koha;
USE koha;
CREATE TABLE systempreferences (variable varchar(50) PRIMARY KEY, value text);
CREATE TABLE biblio (biblionumber int PRIMARY KEY);
CREATE TABLE biblioitems (biblioitemnumber int PRIMARY KEY, itemtype varchar(10));
CREATE TABLE biblio_metadata (
  biblionumber int PRIMARY KEY, format varchar(16) DEFAULT 'marcxml', metadata longtext,
  timestamp timestamp DEFAULT now() ON UPDATE now(), KEY (timestamp));
CREATE TABLE deletedbiblio_metadata (biblionumber int, timestamp timestamp DEFAULT now());
CREATE TABLE itemtypes (itemtype varchar(10) PRIMARY KEY, notforloan int);
CREATE TABLE items (
  itemnumber int PRIMARY KEY, biblionumber int, biblioitemnumber int, barcode varchar(20),
  homebranch varchar(10), holdingbranch varchar(10), itemcallnumber text, location varchar(80),
  ccode varchar(80), itype varchar(10), dateaccessioned date, withdrawn int DEFAULT 0,
  itemlost int DEFAULT 0, notforloan int DEFAULT 0, restricted int, onloan date,
  timestamp timestamp DEFAULT now() ON UPDATE now(), KEY (biblionumber), KEY (timestamp));
CREATE TABLE deleteditems (itemnumber int PRIMARY KEY, timestamp timestamp DEFAULT now());
CREATE TABLE categories (categorycode varchar(10) PRIMARY KEY, category_type char, dateofbirthrequired int);
CREATE TABLE borrowers (
  borrowernumber int PRIMARY KEY, surname text DEFAULT 'Confidential', branchcode varchar(10),
  categorycode varchar(10) DEFAULT 'PT', dateofbirth date, privacy int DEFAULT 1, anonymized int DEFAULT 0);
CREATE TABLE issues (
  issue_id int PRIMARY KEY, borrowernumber int, itemnumber int, issuedate datetime,
  KEY (borrowernumber), KEY (itemnumber));
CREATE TABLE old_issues LIKE issues;
CREATE TABLE reserves (
  reserve_id int AUTO_INCREMENT PRIMARY KEY, borrowernumber int, biblionumber int, itemnumber int,
  reservedate date, found char, KEY (borrowernumber));
CREATE TABLE branchtransfers (itemnumber int, datesent datetime, datearrived datetime, datecancelled datetime);
CREATE TABLE recalls (item_id int, status varchar(20));
INSERT INTO systempreferences VALUES ('OpacSuppression', 1), ('AnonymousPatron', 999), ('OpacHiddenItems', '');
INSERT INTO categories VALUES ('PT', 'A', NULL), ('J', 'C', 5), ('YA', 'C', 12);
INSERT INTO borrowers (borrowernumber) VALUES (999);
