-- Just the tables and columns that the sync reads, with the indexes that it relies on.
DROP SCHEMA IF EXISTS actor, action, asset, biblio, config, metabib CASCADE;
CREATE SCHEMA actor
  CREATE TABLE org_unit (id int PRIMARY KEY, shortname text, opac_visible bool DEFAULT true)
  CREATE TABLE usr (id int PRIMARY KEY, home_ou int, deleted bool DEFAULT false)
  CREATE TABLE usr_setting (usr int, name text, value text);
CREATE SCHEMA action
  CREATE TABLE usr_circ_history (id bigint PRIMARY KEY, usr int, target_copy bigint, xact_start timestamptz)
  CREATE TABLE hold_request (
    id serial, usr int, target bigint, hold_type text, request_time timestamptz DEFAULT now(),
    fulfillment_time timestamptz, cancel_time timestamptz);
CREATE SCHEMA asset
  CREATE TABLE call_number (
    id bigint PRIMARY KEY, record bigint, label text, owning_lib int, prefix int DEFAULT -1,
    suffix int DEFAULT -1, deleted bool DEFAULT false, edit_date timestamptz DEFAULT now())
  CREATE TABLE call_number_prefix (id int PRIMARY KEY, label text)
  CREATE TABLE call_number_suffix (id int PRIMARY KEY, label text)
  CREATE TABLE copy_location (
    id int PRIMARY KEY, name text, opac_visible bool DEFAULT true, circulate bool DEFAULT true,
    deleted bool DEFAULT false)
  CREATE TABLE copy (
    id bigint PRIMARY KEY, call_number bigint, barcode text, circ_lib int, location int,
    circ_modifier text, status int DEFAULT 0, circulate bool DEFAULT true,
    opac_visible bool DEFAULT true, deleted bool DEFAULT false, active_date timestamptz,
    create_date timestamptz DEFAULT now(), edit_date timestamptz DEFAULT now(),
    status_changed_time timestamptz);
CREATE SCHEMA biblio
  CREATE TABLE record_entry (
    id bigint PRIMARY KEY, marc text, source int, active bool DEFAULT true,
    deleted bool DEFAULT false, edit_date timestamptz DEFAULT now(), merge_date timestamptz)
  CREATE TABLE monograph_part (id int PRIMARY KEY, record bigint);
CREATE SCHEMA config
  CREATE TABLE bib_source (id int PRIMARY KEY, transcendant bool)
  CREATE TABLE copy_status (id int PRIMARY KEY, name text, opac_visible bool, is_available bool);
CREATE SCHEMA metabib CREATE TABLE metarecord (id bigint PRIMARY KEY, master_record bigint);
CREATE INDEX ON action.usr_circ_history (usr);
CREATE INDEX ON actor.usr_setting (usr);
CREATE INDEX ON asset.call_number (record);
CREATE INDEX ON asset.copy (call_number);
CREATE INDEX ON asset.copy (create_date);
INSERT INTO actor.org_unit VALUES (1, 'MAIN'), (2, 'EAST');
INSERT INTO asset.call_number_prefix VALUES (-1, '');
INSERT INTO asset.call_number_suffix VALUES (-1, '');
INSERT INTO asset.copy_location VALUES (1, 'STACKS'), (2, 'STAFF');
INSERT INTO config.copy_status VALUES
  (0, 'Available', true, true), (1, 'Checked out', true, false), (8, 'On holds shelf', true, false);
