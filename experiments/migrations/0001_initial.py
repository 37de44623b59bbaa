import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import experiments.models.campaign
import experiments.models.changes
import experiments.models.experiment
import experiments.models.fields
import experiments.models.goal
import experiments.models.rules
import experiments.models.webhook
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Experiment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\Z', 'Use up to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit.', code='key')])),
                ('name', models.CharField(max_length=200, validators=[experiments.models.fields.validate_text])),
                ('mode', models.CharField(choices=[('fixed', 'Fixed split'), ('thompson', 'Thompson bandit'), ('ranking', 'Ranking')], default='fixed', max_length=10)),
                ('assigned_by', models.CharField(choices=[('browser', 'Browser'), ('server', 'Server'), ('app', 'App'), ('external', 'External')], default='server', max_length=10)),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('running', 'Running'), ('paused', 'Paused'), ('finished', 'Finished')], default='draft', editable=False, max_length=10)),
                ('salt', models.CharField(default=experiments.models.experiment.new_salt, editable=False, max_length=12)),
                ('is_holdout', models.BooleanField(default=False, editable=False)),
                ('url', models.CharField(blank=True, help_text='The page that the editor and previews open.', max_length=2000, validators=[experiments.models.changes.validate_page_url], verbose_name='page')),
                ('targeting', models.JSONField(blank=True, default=list, validators=[experiments.models.rules.validate_rules])),
                ('traffic', models.FloatField(default=1.0, help_text='The share of visitors who take part.', validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('group', models.CharField(blank=True, help_text='A visitor takes part in at most one unfinished experiment of a group.', max_length=64, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\Z', 'Use up to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit.', code='key')])),
                ('group_share', models.FloatField(default=0.5, help_text="The share of the group's visitors that this experiment reserves.", validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1)])),
                ('group_start', models.FloatField(default=0.0, editable=False)),
                ('starts_at', models.DateTimeField(blank=True, null=True)),
                ('ends_at', models.DateTimeField(blank=True, null=True)),
                ('window_days', models.PositiveSmallIntegerField(default=7, help_text='How long after the first exposure a conversion counts.', validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)])),
                ('attributes', models.JSONField(blank=True, default=list, help_text='Attributes to segment by, beside device, source and new or returning.', validators=[experiments.models.experiment.validate_names])),
                ('min_effect', models.FloatField(default=0.02, help_text='The smallest relative lift that matters.', validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1)])),
                ('planned_visitors', models.BigIntegerField(blank=True, help_text='Makes this a classical test, judged once, at this many visitors in all.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(100), django.core.validators.MaxValueValidator(10000000000)])),
                ('floor', models.FloatField(blank=True, help_text='The least share of traffic that a variant keeps.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.5)])),
                ('ramp_cap', models.FloatField(blank=True, help_text='The most that a weight moves in one update.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1)])),
                ('warm_up', models.PositiveIntegerField(blank=True, help_text='Visitors per variant before the weights move.', null=True)),
                ('half_life_days', models.FloatField(blank=True, help_text='Data this old counts half.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)])),
                ('auto_graduate', models.BooleanField(default=False)),
                ('context_by', models.JSONField(blank=True, default=list, help_text='What the best variant may depend on: device, source, hour or attributes.', validators=[experiments.models.experiment.validate_names])),
                ('hypothesis', models.TextField(blank=True, max_length=20000, validators=[experiments.models.fields.validate_text])),
                ('notes', models.TextField(blank=True, max_length=20000, validators=[experiments.models.fields.validate_text])),
                ('decision', models.TextField(blank=True, max_length=20000, validators=[experiments.models.fields.validate_text])),
                ('archived', models.BooleanField(default=False)),
                ('share_token', models.CharField(blank=True, db_index=True, editable=False, max_length=43)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('started_at', models.DateTimeField(editable=False, null=True)),
                ('finished_at', models.DateTimeField(editable=False, null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='experiments', to='accounts.project')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('name', models.CharField(max_length=100, primary_key=True, serialize=False)),
                ('holder', models.CharField(max_length=64)),
                ('expires_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Ledger',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='accounts.project')),
                ('version', models.BigIntegerField(default=0)),
                ('repairs', models.BigIntegerField(default=0)),
                ('horizon', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Mailer',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='accounts.project')),
                ('key', models.CharField(default=experiments.models.campaign.new_mail_key, editable=False, max_length=64)),
                ('host', models.CharField(blank=True, max_length=253, verbose_name='SMTP host')),
                ('port', models.IntegerField(default=587, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(65535)])),
                ('security', models.CharField(choices=[('starttls', 'STARTTLS, usually port 587'), ('tls', 'TLS, usually port 465'), ('none', 'None')], default='starttls', max_length=10)),
                ('username', models.CharField(blank=True, max_length=200, validators=[django.core.validators.RegexValidator('^[^\\x00-\\x1f\\x7f\\ud800-\\udfff]*\\Z', 'Keep this on one line.')])),
                ('password', models.TextField(blank=True, editable=False)),
                ('rate', models.IntegerField(default=10, help_text='At most what your provider allows.', validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000)], verbose_name='messages per second')),
                ('configuration_set', models.CharField(blank=True, max_length=64, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _ only.')], verbose_name='SES configuration set')),
                ('topic', models.CharField(blank=True, max_length=320, validators=[django.core.validators.RegexValidator('^arn:aws(-cn|-us-gov)?:sns:[a-z]{2}(-[a-z]+)+-[0-9]:[0-9]{12}:[\\w-]{1,256}\\Z', 'An ARN looks like arn:aws:sns:us-east-1:123456789012:ses-events.')], verbose_name='SNS topic ARN')),
                ('topic_confirmed', models.BooleanField(default=False, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name='Variant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('key', models.CharField(max_length=64, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\Z', 'Use up to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit.', code='key')])),
                ('name', models.CharField(blank=True, max_length=200, validators=[experiments.models.fields.validate_text])),
                ('weight', models.FloatField(default=1.0, help_text='Relative to the others. 0 retires the variant: it gets no new visitors.', validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('payload', models.JSONField(blank=True, null=True, validators=[experiments.models.fields.validate_payload])),
                ('changes', models.JSONField(blank=True, default=list, validators=[experiments.models.changes.validate_changes])),
                ('redirect', models.CharField(blank=True, max_length=2000, validators=[experiments.models.changes.validate_page_url])),
                ('floor', models.FloatField(blank=True, help_text="This variant's own floor in a bandit.", null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('prior_rate', models.FloatField(blank=True, help_text='The rate, or value per visitor, that history suggests to a bandit.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1000000000000.0)])),
                ('prior_visitors', models.FloatField(blank=True, help_text='How many visitors that history is worth.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='variants', to='experiments.experiment')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Recipient',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=26)),
                ('digest', models.CharField(max_length=32)),
                ('address', models.CharField(blank=True, max_length=254)),
                ('fields', models.JSONField(default=dict)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('suppressed', 'Suppressed'), ('deferred', 'Deferred'), ('sending', 'Sending'), ('unknown', 'Unknown'), ('exported', 'Exported'), ('sent', 'Sent'), ('delivered', 'Delivered'), ('refused', 'Refused'), ('bounced', 'Bounced'), ('complained', 'Complained')], db_default='waiting', max_length=10)),
                ('detail', models.TextField(blank=True, db_default='')),
                ('wave', models.PositiveSmallIntegerField(null=True)),
                ('variant', models.PositiveSmallIntegerField(null=True)),
                ('deferrals', models.PositiveSmallIntegerField(db_default=0)),
                ('retry_at', models.DateTimeField(null=True)),
                ('sent_at', models.DateTimeField(null=True)),
                ('ses_id', models.CharField(blank=True, db_default='', max_length=100)),
                ('opened', models.BooleanField(db_default=False)),
                ('clicked', models.BooleanField(db_default=False)),
                ('scanned', models.BooleanField(db_default=False)),
                ('unsubscribed', models.BooleanField(db_default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Remnant',
            fields=[
                ('project_id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('experiment_ids', models.JSONField()),
                ('deleted_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Retention',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='accounts.project')),
                ('days', models.PositiveSmallIntegerField(validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(30), django.core.validators.MaxValueValidator(3650)])),
                ('swept_on', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.TextField()),
                ('body', models.TextField()),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('membership', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='accounts.membership')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='Campaign',
            fields=[
                ('experiment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='experiments.experiment')),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('sending', 'Sending'), ('paused', 'Paused'), ('stopped', 'Stopped'), ('done', 'Done')], default='draft', editable=False, max_length=10)),
                ('channel', models.CharField(choices=[('smtp', "Liftwise, through the project's mail server"), ('export', 'Another sender, from a file for each wave')], default='smtp', max_length=10, verbose_name='sent by')),
                ('format', models.CharField(choices=[('text', 'Plain text'), ('html', 'HTML')], default='text', max_length=10, verbose_name='body format')),
                ('from_name', models.CharField(blank=True, max_length=100, validators=[django.core.validators.RegexValidator('^[^\\x00-\\x1f\\x7f\\ud800-\\udfff]*\\Z', 'Keep this on one line.')])),
                ('from_address', models.CharField(blank=True, max_length=254)),
                ('reply_to', models.CharField(blank=True, max_length=254)),
                ('wave_count', models.IntegerField(default=5, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(50)], verbose_name='waves')),
                ('wave_hours', models.FloatField(default=2, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(720)], verbose_name='hours between waves')),
                ('columns', models.JSONField(default=list, editable=False)),
                ('problem', models.TextField(blank=True, editable=False)),
                ('next_wave_at', models.DateTimeField(editable=False, null=True)),
                ('due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
            ],
            options={
                'ordering': ['-experiment_id'],
            },
        ),
        migrations.CreateModel(
            name='RankingPosterior',
            fields=[
                ('experiment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='experiments.experiment')),
                ('revision', models.BigIntegerField()),
                ('beliefs', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('experiment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='report', serialize=False, to='experiments.experiment')),
                ('data', models.JSONField(default=dict)),
                ('harmed', models.JSONField(default=dict)),
                ('memory', models.JSONField(default=dict)),
                ('revision', models.BigIntegerField(default=1)),
                ('computed_revision', models.BigIntegerField(default=0)),
                ('computed_at', models.DateTimeField(null=True)),
                ('rests_until', models.DateTimeField(null=True)),
                ('wakes_at', models.DateTimeField(null=True)),
                ('failing', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Allocation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('context', models.TextField(blank=True)),
                ('weights', models.JSONField()),
                ('reason', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='allocations', to='experiments.experiment')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=200)),
                ('variant', models.PositiveSmallIntegerField()),
                ('time', models.BigIntegerField()),
                ('segment', models.TextField(blank=True)),
                ('superseded', models.BooleanField(db_default=False)),
                ('allocation', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.allocation')),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='Goal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\Z', 'Use up to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit.', code='key')])),
                ('name', models.CharField(blank=True, max_length=200, validators=[experiments.models.fields.validate_text])),
                ('kind', models.CharField(choices=[('conversion', 'Conversion'), ('value', 'Value'), ('mix', 'Mix')], default='conversion', max_length=10)),
                ('lower_is_better', models.BooleanField(default=False)),
                ('server_only', models.BooleanField(default=False, help_text='Only a secret key can report this goal.')),
                ('parts', models.JSONField(blank=True, default=dict, help_text='For a mix: the key of each goal in it, and its weight.', validators=[experiments.models.goal.validate_parts])),
                ('trigger', models.JSONField(blank=True, null=True, validators=[experiments.models.changes.validate_trigger])),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='goals', to='accounts.project')),
            ],
            options={
                'ordering': ['key'],
            },
        ),
        migrations.CreateModel(
            name='ExperimentGoal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('primary', 'Primary'), ('secondary', 'Secondary'), ('guardrail', 'Guardrail')], max_length=10)),
                ('limit', models.FloatField(blank=True, help_text='A bandit takes traffic from a variant whose rate is on the wrong side of this.', null=True, validators=[experiments.models.fields.validate_finite, django.core.validators.MinValueValidator(5e-324, 'Enter a number above 0.'), django.core.validators.MaxValueValidator(1000000000000.0)])),
                ('cap', models.FloatField(editable=False, null=True)),
                ('cap_converters', models.BigIntegerField(default=0, editable=False)),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='goals', to='experiments.experiment')),
                ('goal', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='uses', to='experiments.goal')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Impression',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=200)),
                ('time', models.BigIntegerField()),
                ('items', models.TextField()),
                ('counted', models.TextField(blank=True, db_default='')),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('active', models.BooleanField(default=True)),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='experiments.experiment')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='ItemCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('impressions', models.BigIntegerField()),
                ('conversions', models.BigIntegerField()),
                ('sealed_impressions', models.BigIntegerField(db_default=0)),
                ('sealed_conversions', models.BigIntegerField(db_default=0)),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.item')),
            ],
        ),
        migrations.CreateModel(
            name='Message',
            fields=[
                ('variant', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='experiments.variant')),
                ('subject', models.CharField(max_length=300, validators=[django.core.validators.RegexValidator('^[^\\x00-\\x1f\\x7f\\ud800-\\udfff]*\\Z', 'Keep this on one line.')])),
                ('body', models.TextField(blank=True, validators=[experiments.models.fields.validate_text])),
                ('links', models.JSONField(default=list, editable=False)),
            ],
        ),
        migrations.AddField(
            model_name='experiment',
            name='rollout',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='experiments.variant'),
        ),
        migrations.CreateModel(
            name='Mute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('membership', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mutes', to='accounts.membership')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mutes', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('started', 'Started'), ('finished', 'Finished'), ('verdict', 'Verdict'), ('weights_changed', 'Weights Changed'), ('graduated', 'Graduated'), ('health_alert', 'Health Alert')], max_length=20)),
                ('message', models.TextField()),
                ('data', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dispatched', models.BooleanField(default=False)),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notices', to='experiments.experiment')),
            ],
        ),
        migrations.CreateModel(
            name='Outcome',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('goal', models.CharField(max_length=64)),
                ('converted', models.BooleanField()),
                ('value', models.FloatField()),
                ('amount', models.FloatField()),
                ('capped', models.FloatField()),
                ('before', models.FloatField()),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
                ('exposure', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.exposure')),
            ],
        ),
        migrations.CreateModel(
            name='Hit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('link', models.CharField(max_length=20)),
                ('robot', models.BooleanField()),
                ('time', models.DateTimeField()),
                ('stored_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipient', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.recipient')),
            ],
        ),
        migrations.CreateModel(
            name='Segment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64)),
                ('value', models.TextField()),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='segments', to='experiments.experiment')),
            ],
        ),
        migrations.CreateModel(
            name='Signal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('tag', 'Tag'), ('error', 'Error'), ('selector', 'Selector'), ('origin', 'Origin')], max_length=10)),
                ('subject', models.CharField(blank=True, max_length=129)),
                ('detail', models.TextField(blank=True)),
                ('seen_at', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='signals', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='Suppression',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('address', models.CharField(blank=True, max_length=254)),
                ('reason', models.CharField(choices=[('unsubscribed', 'Unsubscribed'), ('bounced', 'Bounced'), ('complained', 'Complained'), ('added', 'Added by a member'), ('erased', 'Erased')], max_length=12)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suppressions', to='accounts.project')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=2000, verbose_name='URL')),
                ('format', models.CharField(choices=[('json', 'JSON, for your own code'), ('slack', 'A Slack message')], default='json', max_length=10)),
                ('events', models.JSONField(blank=True, default=experiments.models.webhook.all_events)),
                ('enabled', models.BooleanField(default=True)),
                ('problem', models.TextField(blank=True, editable=False)),
                ('secret', models.TextField(editable=False)),
                ('old_secret', models.TextField(blank=True, editable=False)),
                ('rotated_at', models.DateTimeField(editable=False, null=True)),
                ('rests_until', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='webhooks', to='accounts.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(default=experiments.models.webhook.new_delivery_key, max_length=36)),
                ('event', models.CharField(max_length=40)),
                ('body', models.TextField()),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('delivered', 'Delivered'), ('failed', 'Failed')], default='pending', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('result', models.TextField(blank=True)),
                ('attempted_at', models.DateTimeField(null=True)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('webhook', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='experiments.webhook')),
            ],
            options={
                'verbose_name_plural': 'deliveries',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Alias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=200)),
                ('user', models.CharField(max_length=200)),
                ('root', models.CharField(max_length=200)),
                ('time', models.BigIntegerField()),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.project')),
            ],
            options={
                'verbose_name_plural': 'aliases',
                'indexes': [models.Index(fields=['project', 'root'], name='aliases_of_root')],
                'constraints': [models.UniqueConstraint(fields=('project', 'visitor'), name='one_link')],
            },
        ),
        migrations.CreateModel(
            name='Backlog',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('size', models.IntegerField()),
                ('visitors', models.BinaryField()),
                ('repriced', models.BinaryField()),
                ('arrivals', models.BinaryField(null=True)),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.project')),
            ],
            options={
                'indexes': [models.Index(fields=['project', 'id'], name='backlog_of_project')],
            },
        ),
        migrations.CreateModel(
            name='Wave',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('size', models.IntegerField()),
                ('taken', models.IntegerField(default=0)),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(null=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='waves', to='experiments.campaign')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.AddField(
            model_name='recipient',
            name='campaign',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='recipients', to='experiments.campaign'),
        ),
        migrations.CreateModel(
            name='Conflict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=200)),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('experiment', 'visitor'), name='one_conflict')],
            },
        ),
        migrations.CreateModel(
            name='Count',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('segment', models.TextField(blank=True)),
                ('goal', models.CharField(blank=True, max_length=64)),
                ('day', models.IntegerField()),
                ('variant', models.PositiveSmallIntegerField()),
                ('visitors', models.BigIntegerField(default=0)),
                ('converters', models.BigIntegerField(default=0)),
                ('total', experiments.models.fields.ExactField(default=0)),
                ('squares', experiments.models.fields.ExactField(default=0)),
                ('capped', experiments.models.fields.ExactField(default=0)),
                ('capped_squares', experiments.models.fields.ExactField(default=0)),
                ('before', experiments.models.fields.ExactField(default=0)),
                ('before_squares', experiments.models.fields.ExactField(default=0)),
                ('products', experiments.models.fields.ExactField(default=0)),
                ('allocation', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.allocation')),
                ('experiment', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.experiment')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('experiment', 'segment', 'goal', 'allocation', 'day', 'variant'), name='one_count')],
            },
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=200)),
                ('goal', models.CharField(max_length=64)),
                ('key', models.CharField(max_length=200, null=True)),
                ('value', models.FloatField(null=True)),
                ('time', models.BigIntegerField()),
                ('refunds', models.CharField(max_length=200, null=True)),
                ('item', models.CharField(max_length=200, null=True)),
                ('public', models.BooleanField(db_default=False)),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.project')),
            ],
            options={
                'indexes': [models.Index(fields=['project', 'visitor'], name='events_of_visitor'), models.Index(fields=['project', 'id'], name='latest_events'), models.Index(fields=['project', 'goal', 'id'], name='latest_events_of_goal'), models.Index(condition=models.Q(('refunds__isnull', False)), fields=['project', 'refunds'], name='refunds_of_purchase')],
                'constraints': [models.UniqueConstraint(fields=('project', 'goal', 'key'), name='one_event')],
            },
        ),
        migrations.AddConstraint(
            model_name='exposure',
            constraint=models.UniqueConstraint(fields=('project', 'visitor', 'experiment'), name='one_exposure'),
        ),
        migrations.AddConstraint(
            model_name='goal',
            constraint=models.UniqueConstraint(models.F('project'), models.F('key'), name='one_goal_per_key'),
        ),
        migrations.AddConstraint(
            model_name='experimentgoal',
            constraint=models.UniqueConstraint(models.F('experiment'), models.F('goal'), name='one_role_per_goal'),
        ),
        migrations.AddIndex(
            model_name='impression',
            index=models.Index(fields=['project', 'visitor'], name='impressions_of_visitor'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(models.F('experiment'), models.F('key'), name='one_item_per_key'),
        ),
        migrations.AddConstraint(
            model_name='itemcount',
            constraint=models.UniqueConstraint(fields=('experiment', 'item', 'position'), name='one_item_count'),
        ),
        migrations.AddConstraint(
            model_name='variant',
            constraint=models.UniqueConstraint(models.F('experiment'), models.F('key'), name='one_variant_per_key'),
        ),
        migrations.AddConstraint(
            model_name='experiment',
            constraint=models.UniqueConstraint(models.F('project'), models.F('key'), name='one_experiment_per_key'),
        ),
        migrations.AddConstraint(
            model_name='mute',
            constraint=models.UniqueConstraint(models.F('project'), models.F('membership'), name='one_mute'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(condition=models.Q(('dispatched', False)), fields=['id'], name='notices_to_send'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['experiment', 'goal', 'amount'], name='outcomes_by_amount'),
        ),
        migrations.AddConstraint(
            model_name='outcome',
            constraint=models.UniqueConstraint(fields=('exposure', 'goal'), name='one_outcome'),
        ),
        migrations.AddConstraint(
            model_name='hit',
            constraint=models.UniqueConstraint(models.F('recipient'), models.F('link'), models.F('robot'), name='one_hit'),
        ),
        migrations.AddConstraint(
            model_name='segment',
            constraint=models.UniqueConstraint(models.F('experiment'), models.F('name'), models.F('value'), name='one_segment'),
        ),
        migrations.AddConstraint(
            model_name='signal',
            constraint=models.UniqueConstraint(fields=('project', 'kind', 'subject'), name='one_signal'),
        ),
        migrations.AddConstraint(
            model_name='suppression',
            constraint=models.UniqueConstraint(models.F('project'), models.F('digest'), name='one_suppression'),
        ),
        migrations.AddConstraint(
            model_name='wave',
            constraint=models.UniqueConstraint(models.F('campaign'), models.F('number'), name='one_wave'),
        ),
        migrations.AddIndex(
            model_name='recipient',
            index=models.Index(fields=['status', 'campaign', 'visitor'], name='send_queue'),
        ),
        migrations.AddConstraint(
            model_name='recipient',
            constraint=models.UniqueConstraint(fields=('visitor',), name='one_recipient_per_visitor'),
        ),
        migrations.AddConstraint(
            model_name='recipient',
            constraint=models.UniqueConstraint(fields=('digest', 'campaign'), name='one_recipient'),
        ),
    ]
