import { granteeName, savedTable } from './dependents-save.ts';

/** How the comment of a view ends if Mapwright made it. See `plan/ownership.ts`. */
const markPattern = '%[mapwright: %]';

const createView = `
        head := concat_ws(' ', 'create', saved.kind, saved.relation, 'with (' || saved.options || ')', saved.placement, 'as ');
        begin
          execute head || saved.query || case when saved.kind = 'view' then '' else ' with no data' end;
        exception when syntax_error_or_access_rule_violation or data_exception then
          if saved.kind <> 'view' or coalesce(saved.comment, '') not like '${markPattern}' then raise; end if;
          -- Its own load will mend it. Until then a stand-in keeps its grants, and the views above it.
          execute head || format('select %s where cast(cast(%L as text) as boolean)', saved.blank_columns,
            format('mapwright: %s is out of date, because %s has changed: run it again', saved.relation, changed));
        end;
        execute format('comment on %s %s is %L', saved.kind, saved.relation, saved.comment);`;

const restoreOwner = `
        if saved.row_security then
          raise exception 'its row-level security would be lost';
        end if;
        if present.relowner <> saved.owner then
          execute format('alter table %s owner to %s', saved.relation, saved.owner);
        end if;
        -- Default privileges may have given what the old one did not.
        for holder in
          select distinct ${granteeName}
          from pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) where oid = present.oid
        loop
          execute format('revoke all on %s from %s', saved.relation, holder);
        end loop;
        if saved.depth = 0 and saved.kind = 'view' and present.relkind = 'v' and saved.options is not null then
          execute format('alter view %s set (%s)', saved.relation, saved.options);
        end if;`;

const restoreParts = `
      for statement in
        select sql from jsonb_to_recordset(saved.parts) part(kind text, name name, needs name[], sql text)
        where needs <@ array(select attname from pg_attribute where attrelid = present.oid and not attisdropped)
          and not exists (select from pg_constraint where conrelid = present.oid and conname = part.name)
          and not exists (
            select from pg_index join pg_class i on i.oid = indexrelid where indrelid = present.oid and i.relname = part.name)
          and (present.oid <> saved.old_oid or part.name is not null or needs <> '{}')
          and case part.kind
            when 'grant' then true
            -- Through a view, a right to write to what was a table would reach the tables below.
            when 'write grant' then present.relkind <> 'v' or saved.kind = 'view'
            when 'detail' then saved.depth > 0
            else present.relkind <> 'v'
          end
        order by part.kind = 'reference'
      loop
        execute statement;
      end loop;`;

export const restoreBlock = (declaration: string) => `
declare
  ${declaration}
  changed constant text := (select relation from ${savedTable} where target = target_name and depth = 0);
  saved record;
  present record;
  head text;
  holder text;
  statement text;
begin
  for saved in select * from ${savedTable} where target = target_name order by depth, relation loop
    begin
      if saved.depth > 0 then${createView}
      end if;
      select oid, relkind, relowner into present from pg_class where oid = saved.relation::regclass;
      if present.oid <> saved.old_oid then${restoreOwner}
      end if;${restoreParts}
      -- Unlike creating it with data, a refresh runs its query with the rights of its owner.
      if saved.depth > 0 and saved.kind = 'materialized view' and saved.populated then
        execute format('refresh materialized view %s', saved.relation);
      end if;
    exception when others then
      if saved.depth = 0 then
        raise exception 'What was added to % cannot be kept in its new shape: %', changed, sqlerrm
          using hint = 'Remove that from it, and run again.';
      end if;
      raise exception 'The % % depends on %, and does not fit its new shape: %', saved.kind, saved.relation, changed, sqlerrm
        using hint = format('Change or drop %s, and run again.', saved.relation);
    end;
  end loop;
  delete from ${savedTable} where target = target_name;
end`;
