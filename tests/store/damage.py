"""Changes a database behind the store's back."""


def sql(rig, *statements):
    with rig.store.database.engine.begin() as connection:
        last = [connection.exec_driver_sql(statement) for statement in statements][-1]
        return last.fetchall() if last.returns_rows else None


def tamper(rig, statement):
    where = " ON log" * rig.store.database.is_shared
    sql(rig, f"DROP TRIGGER log_no_update{where}", f"DROP TRIGGER log_no_delete{where}", statement)


def faults(rig):
    return [fault for *_, fault in rig.store.verify() if fault]
