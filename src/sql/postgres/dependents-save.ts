/** One row for the target, at depth 0, and one for each view above it. */
export const savedTable = 'pg_temp.mapwright_detached';

export const granteeName = "case when grantee = 0 then 'public' else grantee::regrole::text end";

/** Views can be made to read each other in a circle. */
const deepest = 1000;

const columnsOfRelation = 'pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped';

/** The columns of the relation `c` that an index or a constraint needs. */
const neededBy = (catalog: string, oid: string) => `array(
            select a.attname from pg_depend d join pg_attribute a on (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
            where d.classid = '${catalog}'::regclass and d.objid = ${oid} and d.refobjid = c.oid)`;

const withComment = (statement: string, object: string, comment: string) =>
  `${statement} || coalesce('; comment on ' || ${object} || ' is ' || quote_literal(${comment}), '')`;

// The transaction's snapshot may be older than a revoke, which the has_…_privilege functions know of.
const grantee = "case when grantee = 0 then 'public' else pg_get_userbyid(grantee) end";
const grantOption = "case when is_grantable then ' with grant option' end";
const privilege = `concat(privilege_type, ${grantOption})`;

/** What hangs on the relation `c`: its kind, its name if it has one, the columns it needs, and the SQL that makes it. */
const parts = `
          select case when privilege_type = 'SELECT' or grantee = c.relowner then 'grant' else 'write grant' end as kind,
            null::name as name, '{}'::name[] as needs,
            format('grant %s on %s to %s%s', privilege_type, c.oid::regclass, ${granteeName}, ${grantOption}) as sql
          from aclexplode(coalesce(c.relacl, acldefault('r', c.relowner)))
          where has_table_privilege(${grantee}, c.oid, ${privilege})
          union all
          select case when privilege_type = 'SELECT' then 'grant' else 'write grant' end, null, array[a.attname],
            format('grant %s (%I) on %s to %s%s', privilege_type, a.attname, c.oid::regclass, ${granteeName}, ${grantOption})
          from pg_attribute a, aclexplode(a.attacl)
          where a.attrelid = c.oid and not a.attisdropped
            and has_column_privilege(${grantee}, c.oid, a.attnum, ${privilege})
          union all
          select 'storage', null, array[a.attname], format('alter table %s alter %I set not null', c.oid::regclass, a.attname)
          from ${columnsOfRelation} and a.attnotnull
          union all
          select 'storage', i.relname, ${neededBy('pg_class', 'i.oid')},
            ${withComment('pg_get_indexdef(i.oid)', "'index ' || i.oid::regclass", "obj_description(i.oid, 'pg_class')")}
          from pg_index x join pg_class i on i.oid = x.indexrelid
          where x.indrelid = c.oid and x.indisvalid
            and not exists (select from pg_constraint where conindid = i.oid and conrelid = c.oid and contype <> 'f')
          union all
          select case when k.contype = 'f' then 'reference' else 'storage' end, k.conname,
            ${neededBy('pg_constraint', 'k.oid')} || ${neededBy('pg_class', 'k.conindid')},
            ${withComment(
              "format('alter table %s add constraint %I %s', c.oid::regclass, k.conname, pg_get_constraintdef(k.oid))",
              "format('constraint %I on %s', k.conname, c.oid::regclass)",
              "obj_description(k.oid, 'pg_constraint')",
            )}
          from pg_constraint k where k.conrelid = c.oid and k.contype in ('p', 'u', 'x', 'c', 'f')
          union all
          select 'detail', null, array[a.attname],
            format('comment on column %s.%I is %L', c.oid::regclass, a.attname, col_description(c.oid, a.attnum))
          from ${columnsOfRelation} and col_description(c.oid, a.attnum) is not null
          union all
          select 'detail', null, array[a.attname],
            format('alter table %s alter %I set default %s', c.oid::regclass, a.attname, pg_get_expr(adbin, adrelid))
          from pg_attrdef, ${columnsOfRelation} and (adrelid, adnum) = (c.oid, a.attnum)
          union all
          select 'detail', null, '{}', pg_get_triggerdef(t.oid) from pg_trigger t where tgrelid = c.oid and not tgisinternal
          union all
          select 'detail', null, '{}', pg_get_ruledef(r.oid) from pg_rewrite r where ev_class = c.oid and rulename <> '_RETURN'`;

/** The select list of a view that has the columns of `c`, and no values. */
const blankColumns = `(
        select string_agg(
          format('cast(null as %s)%s as %I', format_type(a.atttypid, a.atttypmod),
            ' collate ' || nullif(a.attcollation, 0)::regcollation, a.attname), ', ' order by a.attnum)
        from ${columnsOfRelation})`;

export const saveBlock = (declaration: string) => `
declare
  ${declaration}
  target_oid constant oid := to_regclass(target_name);
  own_path constant text := current_setting('search_path');
  saved record;
begin
  if to_regclass('${savedTable}') is null then
    create table ${savedTable} (
      target text, depth integer, relation text, old_oid oid, kind text, owner regrole, options text, placement text,
      query text, blank_columns text, comment text, populated boolean, row_security boolean, parts jsonb
    ) on commit drop;
  end if;
  -- With this path, definitions name the schema of all that they use.
  perform set_config('search_path', 'pg_catalog', true);
  insert into ${savedTable}
    with recursive above(oid, depth) as (
      select target_oid, 0
      union
      select r.ev_class, depth + 1
      from above
      join pg_depend d on d.refclassid = 'pg_class'::regclass and d.refobjid = above.oid and d.classid = 'pg_rewrite'::regclass
      join pg_rewrite r on r.oid = d.objid and r.rulename = '_RETURN' and r.ev_class not in (above.oid, target_oid)
      where depth < ${deepest}
    )
    select target_name, depth, c.oid::regclass, c.oid,
      case c.relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end,
      c.relowner,
      (select string_agg(format('%I = %L', option_name, option_value), ', ') from pg_options_to_table(c.reloptions)),
      (select format('tablespace %I', spcname) from pg_tablespace where oid = c.reltablespace),
      case when depth > 0 then rtrim(pg_get_viewdef(c.oid), ';') end,
      ${blankColumns},
      obj_description(c.oid, 'pg_class'), c.relispopulated, c.relrowsecurity,
      (select jsonb_agg(part) from (${parts}
      ) part)
    from (select oid, max(depth) as depth from above group by oid) found join pg_class c using (oid);
  perform set_config('search_path', own_path, true);
  for saved in select * from ${savedTable} where target = target_name and depth > 0 order by depth desc, relation loop
    begin
      execute format('drop %s %s', saved.kind, saved.relation);
    exception when insufficient_privilege or dependent_objects_still_exist then
      raise exception 'The % % reads %, and cannot be set aside while that changes: %',
        saved.kind, saved.relation, target_oid::regclass, sqlerrm
        using hint = 'Run as a member of the role that owns it, or have it dropped first.';
    end;
  end loop;
end`;
