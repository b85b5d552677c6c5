-- {text a} = 'x'
case when (("c0" || chr(1)) (casespecific)) = ('x' || chr(1)) then 1 when not ((("c0" || chr(1)) (casespecific)) = ('x' || chr(1))) then 0 end

-- {text a} in ('x', 'y')
case when ("c1" (casespecific)) in ('x', 'y') and "c1" not like '% ' then 1 when not (("c1" (casespecific)) in ('x', 'y') and "c1" not like '% ') then 0 end

-- {integer 1} is distinct from {integer 1}
case when case when "c2" = "c3" or ("c2" is null and "c3" is null) then 1 else 0 end = 0 then 1 else 0 end

-- cast({text a} as text(5))
case when character_length("c4") <= 5 then "c4" end as "v0"
"v0"

-- cast({text a} as integer)
case when "c5" is not null then coalesce(ltrim(rtrim("c5", U&' #0009#00A0' UESCAPE '#'), U&' #0009#00A0' UESCAPE '#'), '') end as "v0"
cast(case when character_length("v0") <= 200 and regexp_similar("v0", '^(?:[+-]?[0-9]+(?:\.(?:00?|0000+))?)\z', 'cn') = 1 and regexp_similar("v0", '^(?:[+-]?0*[0-9]{1,19}(?:\.0*)?)\z', 'cn') = 1 then coalesce(regexp_substr("v0", '[1-9][0-9]*', 1, 1, 'c'), '0') end as decimal(38,0)) * case when substr("v0", 1, 1) = '-' then -1 else 1 end as "v1"
cast(case when "v1" between (-2147483648) and 2147483647 then "v1" end as integer) as "v2"
"v2"

-- cast({decimal(9,3) 1} as decimal(7,2))
cast(case when cast("c6" as number) = trunc(cast("c6" as number), 2) and cast("c6" as number) > -100000 and cast("c6" as number) < 100000 then "c6" end as decimal(7,2)) as "v0"
"v0"

-- concat_ws('-', {text a}, {date 2026-01-01}, {decimal(5,2) 1})
substr(coalesce('-' || "c7", '') || coalesce('-' || cast(to_char("c8", 'YYYY-MM-DD') as varchar(10)), '') || coalesce('-' || cast(trim(to_char("c9", '990.00')) as varchar(7)), ''), character_length('-') + 1)

-- upper({text(9) a})
upper(case when position(U&'#00DF' UESCAPE '#' in ("c10" (casespecific))) > 0 then cast(oreplace("c10", U&'#00DF' UESCAPE '#', U&'#1E9E' UESCAPE '#') as varchar(9) character set unicode casespecific) else "c10" end)

-- {integer 1} + {integer 1}
cast("c11" as bigint) + "c12"

-- round({decimal(9,2) 1} / {integer 1}, 2)
cast(round((((cast("c13" as number) * 100000000000) - ((cast("c13" as number) * 100000000000) mod case when "c14" <> 0 then "c14" end)) / case when "c14" <> 0 then "c14" end) * 0.00000000001, 10) as decimal(18,10)) as "v0"
cast(round(cast("v0" as number), 2) as decimal(11,2))

-- date_add('month', 1, {date 2026-01-01})
case when (extract(year from "c15") * 12 + extract(month from "c15") - 13) + (cast(1 as bigint)) between 0 and 119987 then cast(1 as bigint) end as "v0"
cast(add_months("c15", cast("v0" as integer)) as date) as "v1"
"v1"

-- {timestamptz 2026-01-01T00:00:00Z} < timestamptz '2026-01-01T01:00:00+01:00'
case when "c16" < (timestamp '2026-01-01 00:00:00.000000+00:00') then 1 when not ("c16" < (timestamp '2026-01-01 00:00:00.000000+00:00')) then 0 end

-- sum({integer 1}) over (order by {date 2026-01-01} desc rows unbounded preceding)
sum(cast("c17" as number)) over (order by "c18" desc nulls last rows between unbounded preceding and current row) as "v0"
cast("v0" as bigint)

-- lag({integer 1} ignore nulls) over (order by {date 2026-01-01})
lag("c19") ignore nulls over (order by "c20" nulls first) as "v0"
"v0"
