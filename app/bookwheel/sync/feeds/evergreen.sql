-- What `bookwheel sync` asks of Evergreen. queries.py says what each query must give.

-- name: about
SELECT extract(epoch FROM now())::bigint AS now,
  (SELECT string_agg(id::text, ' ' ORDER BY id) FROM config.bib_source WHERE transcendant)
    AS record_rules,
  concat_ws('/',
    (SELECT string_agg(id::text, ' ' ORDER BY id) FROM asset.copy_location
     WHERE deleted OR NOT (opac_visible AND circulate)),
    (SELECT string_agg(id::text, ' ' ORDER BY id) FROM actor.org_unit WHERE NOT opac_visible),
    (SELECT string_agg(id::text, ' ' ORDER BY id) FROM config.copy_status WHERE NOT opac_visible)
  ) AS copy_rules,
  0 AS suppression;

-- The catalog shows a record only if it has holdings or links, or its source says so.
-- name: records
SELECT r.id AS title_id, CASE WHEN NOT r.deleted THEN r.marc END AS xml,
  (NOT r.active OR NOT (coalesce(s.transcendant, false) OR EXISTS (
    SELECT FROM asset.call_number cn
    LEFT JOIN asset.copy c ON c.call_number = cn.id AND NOT c.deleted
    WHERE cn.record = r.id AND NOT cn.deleted AND (c.id IS NOT NULL OR cn.label = '##URI##')
  )))::int AS hidden
FROM biblio.record_entry r LEFT JOIN config.bib_source s ON s.id = r.source
WHERE r.id IN (
  (SELECT id FROM biblio.record_entry
   WHERE id > %(after)s AND greatest(edit_date, merge_date) >= to_timestamp(%(since)s)
   ORDER BY id LIMIT %(limit)s)
  UNION
  (SELECT DISTINCT record FROM asset.call_number
   WHERE record > %(after)s AND edit_date >= to_timestamp(%(since)s) ORDER BY 1 LIMIT %(limit)s)
  UNION
  (SELECT DISTINCT cn.record FROM asset.copy c JOIN asset.call_number cn ON cn.id = c.call_number
   WHERE %(since)s > 0 AND cn.record > %(after)s AND c.create_date >= to_timestamp(%(since)s)
   ORDER BY 1 LIMIT %(limit)s))
ORDER BY r.id LIMIT %(limit)s;

-- name: record_ids
SELECT id FROM biblio.record_entry WHERE id > 0 AND NOT deleted;

-- A library's own statuses are numbered from 100, and are read by their names.
-- name: any_copy
SELECT c.id AS copy_id,
  CASE WHEN NOT (c.deleted OR cn.deleted OR r.deleted) AND r.id > 0 THEN r.id END AS title_id,
  c.barcode, lender.shortname AS branch, l.name AS shelf, c.circ_modifier AS item_type,
  concat_ws(' ', nullif(p.label, ''), cn.label, nullif(x.label, '')) AS call_number,
  coalesce(c.active_date, c.create_date)::date AS added,
  CASE WHEN s.id < 100 THEN s.id::text ELSE s.name END AS status,
  (NOT s.is_available)::int AS out,
  (c.circulate AND l.circulate)::int AS circulates,
  (c.opac_visible AND l.opac_visible AND NOT l.deleted AND s.opac_visible
    AND lender.opac_visible AND owner.opac_visible)::int AS visible
FROM asset.copy c
JOIN asset.call_number cn ON cn.id = c.call_number
JOIN biblio.record_entry r ON r.id = cn.record
JOIN asset.call_number_prefix p ON p.id = cn.prefix
JOIN asset.call_number_suffix x ON x.id = cn.suffix
JOIN asset.copy_location l ON l.id = c.location
JOIN config.copy_status s ON s.id = c.status
JOIN actor.org_unit lender ON lender.id = c.circ_lib
JOIN actor.org_unit owner ON owner.id = cn.owning_lib;

-- name: copies
{any_copy}
WHERE c.id = ANY (ARRAY(
  SELECT id FROM asset.copy
  WHERE id > %(after)s
    AND (edit_date >= to_timestamp(%(since)s) OR status_changed_time >= to_timestamp(%(since)s))
  ORDER BY id LIMIT %(limit)s))
ORDER BY c.id;

-- name: copies_of
{any_copy} WHERE cn.record = ANY (%(ids)s::bigint[]) AND NOT c.deleted AND NOT cn.deleted;

-- name: copies_named
{any_copy} WHERE c.id = ANY (%(ids)s::bigint[]);

-- name: copy_ids
SELECT id FROM asset.copy WHERE NOT deleted;

-- name: away
SELECT id FROM asset.copy
WHERE NOT deleted AND status NOT IN (SELECT id FROM config.copy_status WHERE is_available)
ORDER BY id;

-- name: keeping
SELECT usr FROM actor.usr_setting
WHERE name IN ('history.circ.retention_start', 'history.circ.retention_age')
  AND value NOT IN ('', 'null', 'false');

-- name: open_holds
SELECT id, usr, target, hold_type, request_time FROM action.hold_request
WHERE fulfillment_time IS NULL AND cancel_time IS NULL;

-- Those who keep no history are listed without one, so that their "not interested" marks stay.
-- name: patrons
SELECT u.id AS user_id, CASE WHEN k.usr IS NOT NULL THEN home.shortname END AS branch,
  CASE WHEN k.usr IS NOT NULL THEN coalesce(history.loans, 0) END AS loans,
  CASE WHEN history.usr IS NOT NULL OR held.usr IS NOT NULL
    THEN concat(u.home_ou, ' ', history.sum, ' ', held.sum) END AS digest
FROM actor.usr u
JOIN actor.org_unit home ON home.id = u.home_ou
LEFT JOIN (SELECT DISTINCT usr FROM ({keeping}) settings) k ON k.usr = u.id
LEFT JOIN (SELECT usr, count(*) AS loans, sum(hashint8(id)) AS sum
           FROM action.usr_circ_history GROUP BY usr) history ON history.usr = k.usr
LEFT JOIN (SELECT usr, sum(hashint8(target)) AS sum FROM ({open_holds}) h GROUP BY usr) held
  ON held.usr = k.usr
WHERE NOT u.deleted ORDER BY u.id;

-- name: withheld
SELECT 'have not turned on their checkout history' AS reason, count(*) AS patrons
FROM actor.usr u WHERE NOT deleted AND NOT EXISTS (SELECT FROM ({keeping}) k WHERE k.usr = u.id);

-- name: loans
SELECT h.usr AS user_id, h.id, cn.record AS title_id,
  floor(extract(epoch FROM h.xact_start))::bigint AS at
FROM action.usr_circ_history h
LEFT JOIN asset.copy c ON c.id = h.target_copy
LEFT JOIN asset.call_number cn ON cn.id = c.call_number
WHERE h.usr = ANY (%(ids)s::int[]) AND h.usr IN ({keeping})
ORDER BY h.id;

-- name: holds
SELECT h.usr AS user_id, h.id,
  CASE
    WHEN h.hold_type = 'T' THEN h.target
    WHEN h.hold_type = 'M' THEN (SELECT master_record FROM metabib.metarecord WHERE id = h.target)
    WHEN h.hold_type = 'V' THEN (SELECT record FROM asset.call_number WHERE id = h.target)
    WHEN h.hold_type = 'P' THEN (SELECT record FROM biblio.monograph_part WHERE id = h.target)
    WHEN h.hold_type IN ('C', 'F', 'R') THEN (
      SELECT cn.record FROM asset.copy c JOIN asset.call_number cn ON cn.id = c.call_number
      WHERE c.id = h.target)
  END AS title_id,
  floor(extract(epoch FROM h.request_time))::bigint AS at
FROM ({open_holds}) h
WHERE h.usr = ANY (%(ids)s::int[]) AND h.usr IN ({keeping});
