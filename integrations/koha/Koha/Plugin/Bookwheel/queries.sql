-- All that the plugin reads. No query gives a name, an address or a card number.
-- A name in braces stands for the text of that query; one after a colon is filled in by Queries.pm.

-- name: preference
SELECT value FROM systempreferences WHERE variable =;

-- name: about
SELECT UNIX_TIMESTAMP() AS now,
  ({preference} 'OpacSuppression') AS record_rules,
  CONCAT_WS('/', MD5(({preference} 'OpacHiddenItems')), ({preference} 'item-level_itypes'),
    (SELECT SUM(CRC32(itemtype)) FROM itemtypes WHERE notforloan)) AS copy_rules,
  ({preference} 'OpacSuppression') AS suppression;

-- The first test can use an index, and the second is right in the hour that is repeated.
-- name: is_recent
timestamp >= FROM_UNIXTIME(GREATEST(:since - 7200, 0)) AND UNIX_TIMESTAMP(timestamp) >= :since;

-- name: records
SELECT page.biblionumber AS title_id, m.metadata AS xml, 0 AS hidden
FROM (
  (SELECT biblionumber FROM biblio_metadata
   WHERE biblionumber > :after AND {is_recent} ORDER BY 1 LIMIT :limit)
  UNION
  (SELECT biblionumber FROM deletedbiblio_metadata
   WHERE biblionumber > :after AND {is_recent} ORDER BY 1 LIMIT :limit)
  ORDER BY 1 LIMIT :limit
) page
LEFT JOIN biblio_metadata m ON m.biblionumber = page.biblionumber AND m.format = 'marcxml'
ORDER BY 1;

-- name: record_ids
SELECT biblionumber AS id FROM biblio;

-- Copies that are off the shelf without being on loan. Their own rows do not show it.
-- name: set_aside
SELECT itemnumber FROM branchtransfers
WHERE datesent IS NOT NULL AND datearrived IS NULL AND datecancelled IS NULL
UNION SELECT itemnumber FROM reserves WHERE found IN ('W', 'T', 'P') AND itemnumber IS NOT NULL
UNION SELECT item_id FROM recalls WHERE status IN ('waiting', 'in_transit') AND item_id IS NOT NULL;

-- name: item_type
COALESCE(IF(({preference} 'item-level_itypes') = '0', NULL, NULLIF(i.itype, '')), bi.itemtype);

-- name: copy_columns
i.biblionumber AS title_id, i.barcode, i.homebranch AS branch, i.holdingbranch AS current_branch,
  i.itemcallnumber AS call_number, i.location AS shelf, i.ccode AS collection,
  {item_type} AS item_type, i.dateaccessioned AS added, i.withdrawn <> 0 AS withdrawn,
  i.itemlost <> 0 AS lost, (i.notforloan OR t.notforloan) IS TRUE AS not_for_loan,
  i.restricted <=> 1 AS restricted, :is_hidden AS hidden,
  (i.onloan OR aside.itemnumber) IS TRUE AS `out`;

-- name: copy_joins
LEFT JOIN biblioitems bi ON bi.biblioitemnumber = i.biblioitemnumber
LEFT JOIN itemtypes t ON t.itemtype = {item_type}
LEFT JOIN ({set_aside}) aside ON aside.itemnumber = i.itemnumber;

-- name: copies
SELECT page.itemnumber AS copy_id, {copy_columns}
FROM (
  (SELECT itemnumber FROM items WHERE itemnumber > :after AND {is_recent} ORDER BY 1 LIMIT :limit)
  UNION
  (SELECT itemnumber FROM deleteditems
   WHERE itemnumber > :after AND {is_recent} ORDER BY 1 LIMIT :limit)
  ORDER BY 1 LIMIT :limit
) page
LEFT JOIN items i ON i.itemnumber = page.itemnumber {copy_joins}
ORDER BY 1;

-- name: copies_of
SELECT i.itemnumber AS copy_id, {copy_columns} FROM items i {copy_joins}
WHERE i.biblionumber IN (:ids);

-- name: copies_named
SELECT i.itemnumber AS copy_id, {copy_columns} FROM items i {copy_joins}
WHERE i.itemnumber IN (:ids);

-- name: copy_ids
SELECT itemnumber AS id FROM items;

-- name: away
SELECT itemnumber AS id FROM issues WHERE itemnumber IS NOT NULL
UNION ALL SELECT itemnumber FROM ({set_aside}) aside ORDER BY 1;

-- Why a patron's history may not be used, or NULL if it may.
-- name: why_withheld
CASE
  WHEN b.anonymized OR b.borrowernumber = ({preference} 'AnonymousPatron') THEN 'are anonymous'
  WHEN b.privacy >= 2 THEN 'chose never to keep a history'
  WHEN b.privacy > :most_private THEN 'did not choose to keep their history forever'
END;

-- name: kept
SELECT COUNT(*) FROM borrowers b WHERE {why_withheld} IS NULL;

-- name: withheld
SELECT {why_withheld} AS reason, COUNT(*) AS patrons FROM borrowers b
GROUP BY 1 HAVING reason IS NOT NULL;

-- A check-in keeps a loan's id, and so leaves the digest as it was. Only indexes are read of loans.
-- name: patrons
SELECT b.borrowernumber AS user_id, b.branchcode AS branch,
  IFNULL(past.loans, 0) + IFNULL(present.loans, 0) AS loans,
  IF(COALESCE(past.sum, present.sum, held.sum) IS NULL, '',
    CONCAT_WS(' ', CRC32(b.branchcode), IFNULL(past.sum, 0) + IFNULL(present.sum, 0), held.sum)
  ) AS digest
FROM borrowers b
LEFT JOIN (SELECT borrowernumber, COUNT(*) AS loans, SUM(CRC32(issue_id)) AS sum
           FROM old_issues GROUP BY 1) past USING (borrowernumber)
LEFT JOIN (SELECT borrowernumber, COUNT(*) AS loans, SUM(CRC32(issue_id)) AS sum
           FROM issues GROUP BY 1) present USING (borrowernumber)
LEFT JOIN (SELECT borrowernumber, SUM(CRC32(biblionumber)) AS sum
           FROM reserves GROUP BY 1) held USING (borrowernumber)
WHERE {why_withheld} IS NULL ORDER BY 1;

-- Koha sets the session's time zone to the library's, in which issuedate is written.
-- name: loans
SELECT b.borrowernumber AS user_id, l.issue_id AS id, i.biblionumber AS title_id,
  UNIX_TIMESTAMP(l.issuedate) AS at
FROM (
  SELECT borrowernumber, issue_id, itemnumber, issuedate FROM issues WHERE borrowernumber IN (:ids)
  UNION ALL
  SELECT borrowernumber, issue_id, itemnumber, issuedate FROM old_issues WHERE borrowernumber IN (:ids)
) l
JOIN borrowers b USING (borrowernumber)
LEFT JOIN items i USING (itemnumber)
WHERE {why_withheld} IS NULL ORDER BY l.issue_id;

-- name: holds
SELECT b.borrowernumber AS user_id, r.reserve_id AS id, r.biblionumber AS title_id,
  UNIX_TIMESTAMP(r.reservedate) AS at
FROM reserves r JOIN borrowers b USING (borrowernumber)
WHERE b.borrowernumber IN (:ids) AND {why_withheld} IS NULL;

-- The age decides. Without one, or against it, a category for the young does, by its lowest age.
-- name: reader
SELECT {why_withheld} IS NULL AS is_kept,
  CASE
    WHEN TIMESTAMPDIFF(YEAR, b.dateofbirth, CURDATE()) < 12 THEN 'child'
    WHEN TIMESTAMPDIFF(YEAR, b.dateofbirth, CURDATE()) < 18 THEN 'teen'
    WHEN c.category_type = 'C' THEN IF(c.dateofbirthrequired >= 12, 'teen', 'child')
  END AS audience
FROM borrowers b JOIN categories c USING (categorycode)
WHERE b.borrowernumber IN (:ids);
